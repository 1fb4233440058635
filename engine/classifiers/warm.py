"""Imported by a worker at its start, so that loading libraries is in no classifier's runtime."""

import sys

# scikit-learn loads pandas if it can, for data frames that it never gets from us.
_hides_pandas = sys.modules.setdefault("pandas", None) is None  # type: ignore[arg-type]
try:
    import sklearn.cluster
    import sklearn.ensemble
    import sklearn.linear_model
    import sklearn.neighbors
    import sklearn.svm
    import sklearn.tree  # noqa: F401
finally:
    if _hides_pandas:
        del sys.modules["pandas"]
