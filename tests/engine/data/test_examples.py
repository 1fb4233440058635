import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from engine.common.errors import InputError
from engine.data.examples import EXAMPLES, download, load_example
from engine.data.target import guess_target
from engine.jobs.control import Control

ARFF = b"@relation r\n@attribute x real\n@attribute Class {a,b}\n@data\n" + b"1,a\n2,b\n" * 9
VOTES = next(example for example in EXAMPLES if example.openml_id == 56)


@pytest.fixture
def server(monkeypatch):
    """A local stand-in for OpenML, which answers from its `pages`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = local.pages.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.address = f"http://127.0.0.1:{local.server_port}"
        about = {"url": f"{local.address}/file", "md5_checksum": hashlib.md5(ARFF).hexdigest()}
        local.pages = {"/56": json.dumps({"data_set_description": about}).encode(), "/file": ARFF}
        thread = threading.Thread(target=local.serve_forever, args=(0.01,))
        thread.start()
        yield local
        local.shutdown()
        thread.join()


@pytest.mark.parametrize(("index", "rows"), [(0, 569), (1, 178), (2, 1797)])
def test_bundled_examples(index, rows):
    dataset = load_example(EXAMPLES[index])
    assert (len(dataset), guess_target(dataset)) == (rows, EXAMPLES[index].target)


def test_a_download_reports_progress_gives_credit_and_is_cached(server, tmp_path):
    news = []
    dataset = load_example(VOTES, download(VOTES, tmp_path, Control(news.append), server.address))
    assert (len(dataset), news[-1].share) == (18, 1)
    assert "OpenML (dataset 56)" in dataset.notes[0].message
    server.pages.clear()
    assert download(VOTES, tmp_path, Control(), server.address).read_bytes() == ARFF


@pytest.mark.parametrize(
    ("page", "body", "message"),
    [
        ("/file", ARFF[:-4], "damaged"),
        ("/56", b"<html>Sign in</html>", "server did not answer"),
        ("/file", b"", "server did not answer"),
    ],
)
def test_a_failed_download_is_said_plainly_and_not_cached(server, tmp_path, page, body, message):
    server.pages[page] = body
    with pytest.raises(InputError, match=message):
        download(VOTES, tmp_path, Control(), server.address)
    assert not list(tmp_path.iterdir())


def test_offline(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match="Check the internet connection"):
        download(VOTES, tmp_path, Control(), server.address)
