"""What projects and models hold, apart from the values that the program works with.

A field's name here is its name in users' files. Adding one with a default is safe; any other change
needs a new version and a migration. Each schema is made `of` a live value, and gives it `restored`.
"""
