"""Dataset + Plan -> Run."""

# What a fitting worker loads before its first job.
WARM_MODULES = ("engine.classifiers.warm", "engine.validation.fitting")
