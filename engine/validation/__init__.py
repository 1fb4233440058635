"""Turns a Dataset and a Plan into a Run of held-out predictions."""

# What a fitting worker loads before its first job.
WARM_MODULES = ("engine.classifiers.warm", "engine.validation.fitting")
