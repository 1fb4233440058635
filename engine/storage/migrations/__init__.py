"""Converts files of earlier formats as they are opened."""
