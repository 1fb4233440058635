"""Dialogs, each exposing its answer as a property."""
