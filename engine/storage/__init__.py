"""Holds the Project, and reads and writes projects and models."""
