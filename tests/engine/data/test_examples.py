import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from engine.common.errors import InputError
from engine.data.checks.standing import by_standing
from engine.data.dataset import CREDIT
from engine.data.examples import EXAMPLES, download, load_example
from engine.data.invented import TABLES
from engine.data.selection import Selection
from engine.data.target import guess_target
from engine.jobs.control import Control
from engine.validation.checked_plan import check_plan
from engine.validation.first_target import NoTarget
from engine.validation.plan import Plan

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


def test_every_example_says_in_a_line_what_it_is_about():
    assert all(0 < len(example.about) <= 60 for example in EXAMPLES)
    assert [example.is_offline for example in EXAMPLES] == [True] * 6 + [False] * 4


@pytest.mark.parametrize("example", EXAMPLES[:3], ids=list(TABLES))
def test_an_invented_example_says_so_and_is_the_same_everywhere(example):
    digests = {"customers": "537ee2214eca", "orders": "8bc48d057bb7", "patients": "0b2a7a2f5e2d"}
    table = repr(TABLES[example.invented]()).encode()
    assert hashlib.sha256(table).hexdigest().startswith(digests[example.invented])
    dataset = load_example(example)
    assert "invented" in dataset.name
    assert dataset.notes[0].topic == CREDIT and dataset.notes[0].message.startswith("Invented")


@pytest.mark.parametrize(
    ("index", "members"), [(0, "customers who left"), (2, "patients who relapsed")]
)
def test_an_invented_table_is_ready_to_run_in_its_own_words(index, members):
    checked = check_plan(load_example(EXAMPLES[index]), Plan(Selection("")), Control())
    assert checked.wording.members("Yes") == members
    assert [finding.code for finding in checked.findings] == ["identifier"]
    assert by_standing(checked.findings, checked.plan.selection, ())["question"] == []


def test_the_orders_are_taken_for_a_log_of_customers():
    dataset = load_example(EXAMPLES[1])
    with pytest.raises(NoTarget) as raised:
        check_plan(dataset, Plan(Selection(guess_target(dataset))), Control())
    (offer,) = raised.value.findings
    checked = check_plan(dataset, Plan(Selection("", steps=offer.remedies[0].steps)), Control())
    assert checked.wording.members("yes") == "customers who come back"
    assert by_standing(checked.findings, checked.plan.selection, ())["question"] == []


@pytest.mark.parametrize(("index", "rows"), [(0, 2000), (2, 900), (3, 569), (4, 178), (5, 1797)])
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
