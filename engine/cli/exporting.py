"""The export command."""

from argparse import Namespace

from engine import workflows
from engine.cli.output import Json
from engine.common import words
from engine.common.files import Guard
from engine.jobs.control import Control
from engine.jobs.pool import Pool


def export(asked: Namespace, pool: Pool) -> tuple[Json, str]:
    saved = workflows.open_model(asked.model)
    guard = Guard((asked.model,), (saved.card.dataset,))
    made = workflows.share(saved, asked.out, guard, pool, Control())
    text = f"Saved {saved.card.name} as {made}, {words.quoted(asked.out)}."
    return {"out": str(asked.out), "classifier": saved.card.choice.classifier}, text
