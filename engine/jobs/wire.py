"""Messages between our own processes, with large arrays sent apart from the pickle.

One huge pickle would hold the interpreter lock, and so freeze the window, while it loads.
"""

import io
import pickle
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

_LARGE, _PIECE = 1 << 16, 1 << 18
_PROTOCOL = 5


@cache
def _cached_names(kind: type) -> frozenset[str]:
    return frozenset(
        name
        for each in kind.__mro__
        for name, member in vars(each).items()
        if isinstance(member, cached_property)
    )


class _Pickler(pickle.Pickler):
    """Leaves cached properties behind: another thread may add one while its owner is sent."""

    def reducer_override(self, value: object) -> Any:
        kind: type = type(value)
        cached = _cached_names(kind)
        if not cached:
            return NotImplemented
        reduced = value.__reduce_ex__(_PROTOCOL)
        if len(reduced) < 3 or not isinstance(reduced[2], dict):
            return reduced
        state = reduced[2].copy()  # One step for the interpreter, unlike a loop.
        kept = {name: member for name, member in state.items() if name not in cached}
        return (*reduced[:2], kept, *reduced[3:])


def send(connection: Any, message: object, check: Callable[[], object] = lambda: None) -> None:
    """`check` is called between pieces. If it raises, the connection is of no more use."""
    large: list[memoryview] = []

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        view = buffer.raw()
        if view.nbytes >= _LARGE:
            large.append(view)
        return view.nbytes < _LARGE

    body = io.BytesIO()
    _Pickler(body, _PROTOCOL, buffer_callback=stays_inside).dump(message)
    parts = (memoryview(body.getvalue()), *large)
    connection.send([len(part) for part in parts])
    for part in parts:
        for start in range(0, len(part), _PIECE):
            check()
            connection.send_bytes(part[start : start + _PIECE])


def receive(connection: Any) -> Any:
    body, *large = (_received(connection, size) for size in connection.recv())
    return pickle.loads(body, buffers=large)


def _received(connection: Any, size: int) -> bytearray:
    part = bytearray()
    while len(part) < size:
        part += connection.recv_bytes()
    return part
