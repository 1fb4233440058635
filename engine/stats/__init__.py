"""Truth and scores in; numbers, curves and intervals out."""
