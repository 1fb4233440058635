"""Reads the flags that name the rows and the classes. They change no fit."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from engine.common import words
from engine.common.errors import InputError
from engine.common.wording import tidied
from engine.data.names import match_label
from engine.validation.plan import Plan


def with_names(plan: Plan, classes: Sequence[str], arguments: Namespace) -> Plan:
    wording = plan.wording
    if (typed := getattr(arguments, "row_name", None)) is not None:
        nouns = [tidied(each) for each in typed.split(",")]
        if len(nouns) > 2 or not all(nouns):
            raise InputError("--row-name takes a noun, or a noun and its plural: person,people.")
        wording = replace(wording, singular=nouns[0], plural="".join(nouns[1:]))
    for label, members in getattr(arguments, "class_name", ()):
        name = match_label(label, classes)
        if name is None:
            raise InputError(
                f"There is no class {words.quoted(label)} for --class-name. The classes are "
                f"{words.named(classes, 12)}."
            )
        if not tidied(members):
            raise InputError("--class-name needs some words, such as “customers who left”.")
        wording = wording.with_class(name, members)
    return replace(plan, wording=wording)
