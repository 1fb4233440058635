"""Guesses what the rows and classes are called, from the names in a table.

A wrong name misleads where a dull one does not, so only what is plain is guessed.
"""

import re

import numpy as np

from engine.common import words
from engine.common.wording import Wording, plural
from engine.data.dataset import Column
from engine.data.problem import Problem
from engine.data.steps.cases import cases_in
from engine.data.steps.event_within import EVENT, EventWithin

_NOUNS = (
    *("customer", "client", "patient", "student", "pupil", "employee", "member", "subscriber"),
    *("user", "applicant", "borrower", "donor", "respondent", "participant", "passenger"),
    *("household", "account", "loan", "claim", "order", "transaction", "message", "email"),
    *("ticket", "lead", "visitor", "machine", "company", "tumour", "wine", "person"),
)
_SHORT_FOR = {"cust": "customer", "pat": "patient", "pt": "patient", "emp": "employee"}
_NOUN_FOR = {word: noun for noun in _NOUNS for word in (noun, plural(noun))}
_MAY_HAVE_A_NOUN = re.compile("|".join([*_NOUN_FOR, *_SHORT_FOR]))  # Quick on 50,000 columns.
_OF_KEYS = r"(id|no|nr|num|number|key|code|ref|name)"
_YES, _NO = {"yes", "y", "true", "t", "1"}, {"no", "n", "false", "f", "0"}
# By the name of a column of yes and no: whom it is mostly said of, and the words for each answer.
_OUTCOMES = {
    r"churn(ed)?": ("customer", "who left", "who stayed"),
    r"left|attrition|exited|quit": ("person", "who left", "who stayed"),
    r"default(ed)?": ("borrower", "who defaulted", "who did not default"),
    r"died|death|deceased": ("person", "who died", "who did not die"),
    r"survived": ("person", "who survived", "who did not survive"),
    r"relapsed?": ("patient", "who relapsed", "who did not relapse"),
    r"readmitted|readmission": ("patient", "who were readmitted", "who were not readmitted"),
    r"responded": ("person", "who responded", "who did not respond"),
    r"bought|purchased?": ("customer", "who bought", "who did not buy"),
    r"subscribed": ("customer", "who subscribed", "who did not subscribe"),
    r"renewed": ("customer", "who renewed", "who did not renew"),
    r"cancell?ed": ("customer", "who cancelled", "who did not cancel"),
    r"drop(ped)?out": ("person", "who dropped out", "who did not drop out"),
}
_CONDITIONS = r"diabetes|cancer|stroke|sepsis|dementia|recurrence|fraud|(\w+ )?disease"
_CLINICAL_EVENTS = r"relapse|recurrence|progression|readmission|stroke|metastasis"
_THINGS = {"row", "account", "loan", "claim", "order", "transaction", "message", "email", "ticket"}


def wording_of(problem: Problem, said: Wording, target: str = "") -> Wording:
    """Fill in what the user has not `said`. `target` is the column's title, if not its name."""
    target = target or said.target or problem.selection.target
    answers = _yes_and_no(problem) or ()
    likely, *endings = (answers and _outcome(problem)) or [""]
    rows = Wording(said.singular or _row_noun(problem) or likely, said.plural)
    if rows.row in _THINGS:
        endings = [re.sub("^who", "that", ending) for ending in endings]
    named = {name: f"{rows.rows} {end}" for name, end in zip(answers, endings, strict=False)}
    named |= dict(said.classes)
    classes = tuple((name, named[name]) for name in problem.classes if name in named)
    cut_offs = problem.cut_offs.count if problem.cut_offs else said.cut_offs
    within = _time_limit(problem) or said.within
    return Wording(rows.singular, rows.plural, classes, target, cut_offs, within)


def _time_limit(problem: Problem) -> str:
    if problem.event_outcome and isinstance(event := problem.event_outcome.step, EventWithin):
        return event.within
    design = problem.cut_offs
    return f"within {words.counted(design.horizon, 'day')}" if design and design.horizon else ""


def _words_in(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _row_noun(problem: Problem) -> str:
    """Go by a log's key, else by an ID that names each row once, else by the file's name."""
    keys = [problem.cut_offs.key] if problem.cut_offs else []
    repeated = set()
    for column in (each for each in problem.columns if _MAY_HAVE_A_NOUN.search(each.name.lower())):
        if match := re.fullmatch(rf"(\w+?){_OF_KEYS}?", "".join(_words_in(column.name))):
            noun = _NOUN_FOR.get(match[1]) or (_SHORT_FOR.get(match[1], "") if match[2] else "")
            if not noun:
                continue
            if keys == [column.name] or (not keys and _names_each_row(column, problem)):
                return noun
            repeated.add(noun)
    if keys or len(problem.dataset) < len(problem.source):  # The file is named for other rows.
        return ""
    nouns = (_NOUN_FOR.get(word) for word in _words_in(problem.source.name.rsplit(".", 1)[0]))
    return next((noun for noun in nouns if noun and noun not in repeated), "")


def _names_each_row(column: Column, problem: Problem) -> bool:
    return len(np.unique(column.values[problem.rows])) >= 0.98 * len(problem)


def _yes_and_no(problem: Problem) -> tuple[str, str] | None:
    yes = [name for name in problem.classes if name.lower() in _YES]
    no = [name for name in problem.classes if name.lower() in _NO]
    return (yes[0], no[0]) if yes and no and len(problem.classes) == 2 else None


def _outcome(problem: Problem) -> tuple[str, str, str] | None:
    """Return the rows' likely noun, if any, and what follows it for yes and for no."""
    design, step = problem.cut_offs, cases_in(problem.selection.steps)
    if design and design.horizon and step:
        if step.counting:
            return "", f"with any such {step.noun}", f"with no such {step.noun}"
        return "", "who come back", "who do not come back"
    if problem.event_outcome and isinstance(event := problem.event_outcome.step, EventWithin):
        name = "the event" if event.name.startswith(EVENT) else event.name
        likely = "patient" if re.fullmatch(_CLINICAL_EVENTS, name.lower()) else ""
        return likely, f"with {name}", f"without {name}"
    name = re.sub(
        r"^(is|has|had|did) | (flag|yn)$", "", " ".join(_words_in(problem.selection.target))
    )
    for pattern, outcome in _OUTCOMES.items():
        if re.fullmatch(pattern, name.replace(" ", "")):
            return outcome
    return ("", f"with {name}", f"without {name}") if re.fullmatch(_CONDITIONS, name) else None
