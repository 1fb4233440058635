"""How large a table Foldwise opens. Anything larger is refused before work starts."""

from engine.common.errors import InputError

MOST_BYTES = 1 << 30  # Of a file, and of a workbook once unpacked.
MOST_ROWS = 5_000_000
MOST_COLUMNS = 50_000
MOST_CELLS = 100_000_000
MOST_CLASSES = 200
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "vertical bar", ",": "comma", " ": "space"}


def check_bytes(size: int, state: str = "is") -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"The file {state} {size / 2**30:,.1f} GB, and the limit is {MOST_BYTES >> 30} GB. "
            "Save fewer rows or columns, and open that."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, most, noun in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise InputError(
                f"The table has more than {most:,} {noun}, which is the limit. "
                "Save fewer rows or columns, and open that."
            )
