"""The manifests, and the stored form of each value that is not stored just as it is.

A field's name here is its name in users' files. Adding one with a default is safe; any other change
needs a new version and a migration. A stored form is made `of` a live value, and can `restore` it.
"""
