"""Converts a model of format 2 to format 3."""

from dataclasses import replace

from engine.storage.archive import Archive
from engine.storage.migrations.steps_2 import upgrade_steps


def migrate(archive: Archive) -> Archive:
    return replace(archive, manifest=upgrade_steps(archive.manifest))
