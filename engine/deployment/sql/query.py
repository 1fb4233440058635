"""Writes the whole SELECT, and tries it in SQLite before it is handed over."""

import sqlite3
import textwrap
from collections.abc import Sequence
from contextlib import closing

import numpy as np

from engine.common import words
from engine.deployment import trials
from engine.deployment.description import describe
from engine.deployment.program import scores
from engine.deployment.program.inputs import Program
from engine.deployment.program.nodes import Node, call, in_order, named, node_of
from engine.deployment.program.points import CardTerms
from engine.deployment.program.prepared import PreparedColumn, PreparedColumns
from engine.deployment.shared_model import SharedModel, UnsupportedModel, core_of
from engine.deployment.sql.expressions import MATH_FUNCTIONS, SqlWriter, identifier
from engine.deployment.sql.layers import require_columns
from engine.deployment.sql.trees import rotated, tree_sums
from engine.model.model import FittedEstimator
from engine.model.parts import Expanded, Predictor
from engine.model.predictors import Trees
from engine.model.terms import Rotations

_TOLERANCE = 1e-4


def suits(predictor: Predictor) -> bool:
    match predictor:
        case Trees() | Expanded(Rotations(), Trees()):
            return True
    return scores.is_sum(predictor)


def query(shared: SharedModel) -> bytes:
    program = Program(shared)
    trials.require_same_inputs(program)
    inputs = [program.raw[position].node for position in sorted(shared.used)]
    fields = [each.name for each in program.fields(inputs)]
    names = ["prediction", *(f"probability_{each}" for each in shared.model.classes), "remark"]
    if shared.points:
        names.append("total_points")
    require_columns(len(fields) + len(names))
    outputs = ",\n  ".join(
        f"json_extract(answer.value, '$[{place}]') AS {identifier(name)}"
        for place, name in enumerate(names)
    )
    # json_each lets a subquery give several values for each row, even of a view with no rowid.
    text = (
        f"{_heading(shared, fields, inputs)}\nSELECT\n  cases.*,\n  {outputs}\n"
        f"FROM cases CROSS JOIN json_each((\n{_answer(program, inputs)}\n)) AS answer\n"
    )
    for cases in filter(None, (trials.made_up_cases(shared), trials.specimen_cases(shared))):
        _require_same_answers(shared, text, fields, cases)
    return text.encode()


def _answer(program: Program, inputs: Sequence[Node]) -> str:
    model = program.shared.model
    columns = PreparedColumns(program)
    remarks = scores.Remarks.of(program.remarks(inputs))
    writer = SqlWriter([remarks.text, *inputs])
    writer.define(remarks.withholds_answer, "unread")
    remark_name = writer.define(remarks.text, "remark")
    card = CardTerms.of(program.shared, columns)
    members = [
        _member_probabilities(each, columns, len(model.classes), writer, card)
        for each in model.members
    ]
    probabilities = members[0]
    if len(members) > 1:
        shares = model.member_shares.tolist()
        probabilities = [
            call("sum", *(own * share for own, share in zip(each, shares, strict=True)))
            for each in zip(*members, strict=True)
        ]
    probabilities = remarks.answer(scores.at_prevalence(model, probabilities))
    names = [writer.define(each, "probability") for each in probabilities]
    prediction = scores.prediction(model, probabilities, node_of(model.threshold))
    values = [writer.define(prediction, "prediction"), *names, f"nullif({remark_name}, '')"]
    if card:
        values.append(writer.define(remarks.answer([card.total])[0], "total"))
    return writer.layers.select(f"json_array(json_array({', '.join(values)}))")


def _member_probabilities(
    member: FittedEstimator,
    columns: PreparedColumns,
    classes: int,
    writer: SqlWriter,
    card: CardTerms | None,
) -> list[Node]:
    predictor = core_of(member)[0]
    prepared = scores.columns_of(member, columns)
    if isinstance(predictor, Expanded) and isinstance(predictor.terms, Rotations):
        prepared = rotated(predictor.terms, prepared)
        predictor = predictor.predictor
    if isinstance(predictor, Trees):
        shares = _tree_shares(predictor, prepared, writer)
    else:
        terms = card.terms if card else scores.terms_of(predictor, prepared)
        sums = [
            call("sum", *(term.value * term.weights[code] for term in terms))
            for code in range(1, len(member.learned))
        ]
        shares = scores.softmax([node_of(0), *(named("score", each) for each in sums)])
    return scores.for_all_classes(member, shares, classes)


def _tree_shares(trees: Trees, columns: Sequence[PreparedColumn], writer: SqlWriter) -> list[Node]:
    sums = [writer.node_for(each, "trees") for each in tree_sums(trees, columns, writer)]
    if trees.base is None:
        shares = [each / len(trees.roots) for each in sums]
        return [1 - shares[0], shares[0]] if len(shares) == 1 else shares
    sums = [node_of(0), *sums] if len(sums) == 1 else sums
    pairs = zip(sums, trees.base.tolist(), strict=True)
    return scores.softmax([named("score", each + base) for each, base in pairs])


def _functions_needed(inputs: Sequence[Node]) -> list[str]:
    operations = {node.operation for node in in_order(inputs)}
    return [f"{name}()" for operation, name in MATH_FUNCTIONS.items() if operation in operations]


def _heading(shared: SharedModel, fields: Sequence[str], inputs: Sequence[Node]) -> str:
    description = describe(shared)
    paragraphs = [description.title]
    facts = description.facts | description.points
    paragraphs += [f"{heading}: {text}" for heading, text in facts.items()]
    paragraphs += [f"Step {place}: {text}" for place, text in enumerate(description.steps, 1)]
    paragraphs.append(
        "How to use it: Run it in SQLite 3.38 or later, on a table or view named cases, with the "
        f"columns {words.named(fields, len(fields)) or 'of your choice'}. NULL or an empty text "
        "is a blank, and a date is a text such as 2024-01-31. Each row comes back with its "
        "prediction, a probability for each class, and a remark if a value is doubtful. A row with "
        "a number or a date that cannot be read gets only the remark."
    )
    if needed := _functions_needed(inputs):
        paragraphs.append(f"Its steps need SQLite's math functions: {words.listed(needed)}.")
    wrapped = (
        textwrap.wrap(" ".join(words.printable(each).split()), 96, break_on_hyphens=False)
        for each in paragraphs
    )
    return "\n--\n".join("\n".join(f"-- {line}" for line in lines) for lines in wrapped)


def _require_same_answers(
    shared: SharedModel, text: str, fields: Sequence[str], cases: Sequence[trials.TrialCase]
) -> None:
    columns = ", ".join(map(identifier, fields)) or "unused"
    rows = [[case[name] for name in fields] or [None] for case in cases]
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(f"CREATE TABLE cases ({columns})")
            database.executemany(
                f"INSERT INTO cases VALUES ({', '.join('?' * len(rows[0]))})", rows
            )
            first, count = len(rows[0]) + 1, len(shared.model.classes)
            answers = [row[first : first + count] for row in database.execute(text)]
    except sqlite3.Error as error:
        raise UnsupportedModel(f"SQLite cannot run it ({error})") from error
    gaps = np.abs(np.array(answers, float) - trials.foldwise_answers(shared, cases))
    if not (gaps <= _TOLERANCE).all():
        raise UnsupportedModel("SQLite does not give Foldwise's answers for it")
