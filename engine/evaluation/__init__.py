"""Turns a Run into numbers and decisions. Nothing here fits a classifier or words a sentence."""
