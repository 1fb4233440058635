"""Run -> answers. Nothing here fits a classifier."""
