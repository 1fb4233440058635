"""Nodes as spreadsheet formulas.

Inside a formula a blank is #N/A, which spreads as a blank should. In a cell it is BLANK. Any other
error spreads to the answer, where it is seen.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xlsxwriter.utility import xl_rowcol_to_cell

from engine.data.dataset import SPREADSHEET_DAY_OF_1970 as _DAY_OF_1970
from engine.deployment.program.nodes import Node, Plain, in_order, may_fail, uses
from engine.deployment.shared_model import UnsupportedModel

BLANK = "‹blank›"
WORKING = "Working"
LISTS = "Lists"
FIRST_ROW = 4  # Of the tables on every sheet but the first.
_MOST_DEPTH = 7
_LONGEST = 600
_SIMPLE_TEXT = re.compile(r"[A-Za-z0-9 ;:.,|/-]{0,40}")
_TESTS = {"<": "{0}<{1}", "<=": "{0}<={1}", "=": "{0}={1}", "same": "EXACT({0},{1})"}
_TEMPLATES = {
    **{sign: f"({{0}}{sign}{{1}})" for sign in "+-*/"},
    **{
        name: f"{name.upper()}({{0}})"
        for name in ("abs", "sqrt", "exp", "ln", "log10", "upper", "lower")
    },
    **{part: f"{part.upper()}(INT({{0}})+{_DAY_OF_1970})" for part in ("year", "month", "day")},
    "named": "{0}",
    "cell number": "IF(ISNUMBER({0}),{0},NA())",
    "cell words": 'IF(OR(ISNUMBER({0}),{0}=""),NA(),{0}&"")',
    "cell text": 'IF({0}&""="",NA(),{0}&"")',
    "power": "POWER({0},{1})",
    "floor": "INT({0})",
    "min": "MIN({0},{1})",
    "max": "MAX({0},{1})",
    "ramp": (
        "IF({0}<={1},0,IF({0}<{2},({0}-{1})^2/(({2}-{1})*({3}-{1})),"
        "IF({0}<{3},1-({3}-{0})^2/(({3}-{2})*({3}-{1})),1)))"
    ),
    "decay": "EXP(-MIN({0},700))",
    "ln share": "LN({0})",
    "sine": "SIN(2*PI()*{0})",
    "cosine": "COS(2*PI()*{0})",
    "middle": "MID({0},{1},{2})",
    "length": "LEN({0})",
    "has digit": (
        "IF(LEN({0})>LEN(" + "SUBSTITUTE(" * 10 + "{0}" + "".join(f',"{n}","")' for n in range(10))
    )
    + "),1,0)",
    "trim": 'TRIM(SUBSTITUTE({0},"\N{NO-BREAK SPACE}"," "))',
    # TRIM would close up the spaces inside, too. The last letter is marked, to find the end.
    "strip": (
        'IF(TRIM({0})="","",MID(LEFT({0},FIND("␞",SUBSTITUTE({0},RIGHT(TRIM({0})),"␞",'
        'LEN({0})-LEN(SUBSTITUTE({0},RIGHT(TRIM({0})),""))))),FIND(LEFT(TRIM({0})),{0}),32767))'
    ),
    "replace": "SUBSTITUTE({0},{1},{2})",
    "find": "FIND({0},{1})",
    "spell": 'SUBSTITUTE({0}&"",",",".")',
    "read number": (
        'IF(OR({0}="",COUNT(FIND(",",{0}),FIND("%",{0}),FIND("/",{0}),FIND(":",{0}))>0),NA(),'
        '_xlfn.NUMBERVALUE({0},".",","))'
    ),
    "read date": (
        'IF(MID({0},5,1)&MID({0},8,1)="--",DATE(VALUE(LEFT({0},4)),VALUE(MID({0},6,2)),'
        f"VALUE(MID({{0}},9,2)))-{_DAY_OF_1970}+IF(LEN({{0}})>10,TIMEVALUE(MID({{0}},12,8)),0),NA())"
    ),
    "first day": f"(DATE(1970+INT({{0}}/12),MOD({{0}},12)+1,1)-{_DAY_OF_1970})",
}


def _template(node: Node) -> str:
    """An operation that has no answer gives a blank, but an error in its arguments stays one."""
    template = _TEMPLATES.get(node.operation, "")
    if not may_fail(node.operation, node.arguments):
        return template
    arguments = "&".join(f"{{{place}}}" for place in range(len(node.arguments)))
    return f"IFERROR({template},IF(LEN({arguments})<0,0,NA()))"


class Address(NamedTuple):
    sheet: str
    row: int
    column: int

    def __str__(self) -> str:
        return f"{self.sheet}!{xl_rowcol_to_cell(self.row, self.column)}"

    def down(self, rows: int) -> "Address":
        return self._replace(row=self.row + rows)

    def span(self, rows: int) -> str:
        last = xl_rowcol_to_cell(self.row + rows - 1, self.column, True, True)
        return f"{self.sheet}!{xl_rowcol_to_cell(self.row, self.column, True, True)}:{last}"


@dataclass(frozen=True)
class _FormulaText:
    text: str
    depth: int = 0
    test: str = ""  # The same as TRUE or FALSE, for a condition.


class Formulas:
    """A node that is `placed` is worked out there. Others get a row of Working if they need one."""

    def __init__(self, cells: Mapping[str, Address], placed: Mapping[Node, Address]) -> None:
        self._cells = cells
        self.addresses = dict(placed)
        self.texts: dict[Node, str] = {}  # The formula in each of those cells, but for constants.
        self.working: list[Node] = []
        self.lists: dict[tuple[tuple[Plain, Plain], ...], Address] = {}
        self._listed = 0
        self.nodes = in_order(list(placed))
        self.read_as_text = {each.value for each in self.nodes if each.operation == "cell text"}
        self._spelled: dict[Node, _FormulaText] = {}
        used = uses(self.nodes)
        for node in self.nodes:
            self._spelled[node] = spelled = self._spell(node)
            is_large = spelled.depth >= _MOST_DEPTH or len(spelled.text) > _LONGEST
            is_shared = used[node] > 1 and spelled.depth > 1
            if node in placed or node.label or node.table or is_large or is_shared:
                self._put_in_cell(node)

    def listed(self, pairs: Sequence[tuple[Plain, Plain]]) -> Address:
        """Put the pairs on the sheet of lists, as two columns, and return where they begin."""
        key = tuple(pairs)
        if key not in self.lists:
            self.lists[key] = Address(LISTS, FIRST_ROW + self._listed, 1)
            self._listed += len(key) + 1
        return self.lists[key]

    def _put_in_cell(self, node: Node) -> None:
        if node in self.texts:
            return
        if node not in self.addresses:
            self.addresses[node] = Address(WORKING, FIRST_ROW + len(self.working), 2)
            self.working.append(node)
        text = self._spelled[node].text
        if not node.is_constant:
            self.texts[node] = f'_xlfn.IFNA({text},"{BLANK}")' if node.may_be_blank else text
        cell = str(self.addresses[node])
        read = f'IF({cell}="{BLANK}",NA(),{cell})' if node.may_be_blank else cell
        self._spelled[node] = _FormulaText(read)

    def _constant(self, value: Plain) -> str:
        if value is None:
            return "NA()"
        if not isinstance(value, str):
            text = repr(value).removesuffix(".0").upper()
            return f"({text})" if value < 0 else text
        if _SIMPLE_TEXT.fullmatch(value):
            return f'"{value}"'
        return str(self.listed([(value, "")]))

    def _spell(self, node: Node) -> _FormulaText:
        operation = node.operation
        if node.is_constant:
            return _FormulaText("" if node in self.addresses else self._constant(node.value))
        if operation.startswith("cell"):
            return _FormulaText(_TEMPLATES[operation].format(self._cells[str(node.value)]), 1)
        # A look-up reads its key twice.
        template = "{0}{0}" if node.table else _template(node)
        for place, each in enumerate(node.arguments):
            if template.count(f"{{{place}}}") > 1 and self._spelled[each].depth:
                self._put_in_cell(each)
        parts = [self._spelled[each] for each in node.arguments]
        depth = 1 + max(each.depth for each in parts)
        if test := self._test(node, parts):
            return _FormulaText(f"IF({test},1,0)", depth, test)
        return _FormulaText(self._text(node, parts), depth)

    def _test(self, node: Node, parts: list[_FormulaText]) -> str:
        if node.operation == "is blank":
            if node.arguments[0] in self.texts:
                return f'{self.addresses[node.arguments[0]]}="{BLANK}"'
            return f"ISNA({parts[0].text})"
        return _TESTS.get(node.operation, "").format(*(each.text for each in parts))

    def _text(self, node: Node, parts: list[_FormulaText]) -> str:
        texts = [each.text for each in parts]
        if node.table:
            return self._looked_up(node.table, *texts)
        match node.operation:
            case "otherwise" if node.arguments[0] in self.texts:
                cell = self.addresses[node.arguments[0]]
                return f'IF({cell}="{BLANK}",{texts[1]},{cell})'
            case "otherwise":
                return f"_xlfn.IFNA({texts[0]},{texts[1]})"
            case "if":
                return f"IF({parts[0].test or texts[0]},{texts[1]},{texts[2]})"
            case "join":
                return f"({'&'.join(texts)})"
            case "sum":
                return f"SUM({','.join(texts)})"
            case "dot":  # Of two columns that are already on a sheet.
                rows = len(texts) // 2
                spans = (self.addresses[each].span(rows) for each in node.arguments[::rows])
                return f"SUMPRODUCT({','.join(spans)})"
            case "before":
                raise UnsupportedModel("a step puts texts in order, which Excel does differently")
        return _template(node).format(*texts)

    def _looked_up(self, table: Mapping[str, Plain], key: str, default: str) -> str:
        """MATCH would ignore letter case, and take * and ? for wildcards."""
        first = self.listed(list(table.items()))
        keys = first.span(len(table))
        values = first._replace(column=2).span(len(table))
        found = f"EXACT({keys},{key})"
        place = f"SUMPRODUCT({found}*(ROW({keys})-ROW({first})+1))"
        return f"IF(SUMPRODUCT(1*{found})=0,{default},INDEX({values},{place}))"
