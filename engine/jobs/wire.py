"""Messages between our own processes, with large arrays sent apart from the pickle.

One huge pickle would hold the interpreter lock, and so freeze the window, while it loads.
"""

import pickle
from collections.abc import Callable
from typing import Any

_LARGE, _PIECE = 1 << 16, 1 << 18


def send(connection: Any, message: object, check: Callable[[], object] = lambda: None) -> None:
    """`check` is called between pieces. If it raises, the connection is of no more use."""
    large: list[memoryview] = []

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        view = buffer.raw()
        if view.nbytes >= _LARGE:
            large.append(view)
        return view.nbytes < _LARGE

    body = pickle.dumps(message, protocol=5, buffer_callback=stays_inside)
    parts = (memoryview(body), *large)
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
