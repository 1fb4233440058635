"""Messages between our own processes, with large arrays sent apart from the pickle.

One huge pickle would hold the interpreter lock, and so freeze the window, while it loads.
"""

import pickle
from typing import Any

_LARGE = 1 << 16


def send(connection: Any, message: object) -> None:
    large: list[memoryview] = []

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        view = buffer.raw()
        if view.nbytes >= _LARGE:
            large.append(view)
        return view.nbytes < _LARGE

    body = pickle.dumps(message, protocol=5, buffer_callback=stays_inside)
    connection.send(len(large))
    for part in (body, *large):
        connection.send_bytes(part)


def receive(connection: Any) -> Any:
    count = connection.recv()
    body = connection.recv_bytes()
    return pickle.loads(body, buffers=[bytearray(connection.recv_bytes()) for _ in range(count)])
