"""What the workbook library does not tell, or tells too late, found in a workbook's own XML.

It gives an error cell as an empty one and 40% as 0.4, and it sets memory aside for every cell up
to the farthest, and for every use of a shared text.
"""

from dataclasses import dataclass, field

from engine.common import words
from engine.common.errors import InputError
from engine.data import limits

CellPosition = tuple[int, int]  # Row and column, from 0.
SMALL_AREA = 1_500_000
_SPARSEST = 100  # Cells for each filled one.


@dataclass
class SheetMetadata:
    """Of one sheet."""

    errors: list[CellPosition] = field(default_factory=list)
    percentages: list[CellPosition] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)


def check_extent(sheet: str, lowest: CellPosition, rightmost: CellPosition, filled: int) -> None:
    rows = lowest[0] + 1
    columns = rightmost[1] + 1
    if rows * columns > max(SMALL_AREA, _SPARSEST * filled):
        strays = words.listed(dict.fromkeys(map(cell_name, (lowest, rightmost))))
        raise InputError(
            f"The sheet {words.quoted(sheet)} is nearly all empty cells, since it reaches as far "
            f"as {strays}. Clear what lies outside the table, or copy the table to a new workbook."
        )
    limits.check_shape(rows, columns)


def cell_name(place: CellPosition) -> str:
    letters = ""
    count = place[1] + 1
    while count:
        count, letter = divmod(count - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{place[0] + 1}"
