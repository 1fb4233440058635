"""Example datasets: three invented, three from scikit-learn, and four to download on request."""

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine.common.errors import InputError
from engine.common.files import replacing
from engine.data import limits
from engine.jobs.control import Control, Progress

if TYPE_CHECKING:
    from engine.data.dataset import Dataset

OPENML = "https://www.openml.org/api/v1/json/data"
_TIMEOUT = 15


@dataclass(frozen=True)
class Example:
    name: str
    about: str  # One line, of at most 60 characters.
    credit: str
    invented: str = ""  # Its key in engine.data.invented.TABLES.
    loader: str = ""  # Of a bundled example, in sklearn.datasets.
    target: str = ""
    openml_id: int = 0

    @property
    def is_offline(self) -> bool:
        return not self.openml_id


EXAMPLES = (
    Example(
        "Customers (invented)",
        "Who will leave? One row for each customer",
        "Invented data, made by Foldwise as an example. These are not real customers",
        invented="customers",
        target="Left",
    ),
    Example(
        "Orders (invented)",
        "Who will order again? A log of two years' orders",
        "Invented data, made by Foldwise as an example. These are not real orders",
        invented="orders",
    ),
    Example(
        "Patients (invented)",
        "Who relapses within five years? A clinical cohort",
        "Invented data, made by Foldwise as an example. These are not real patients",
        invented="patients",
        target="Relapse",
    ),
    Example(
        "Breast cancer",
        "Benign or malignant? Measurements of 569 tumours",
        "Wisconsin Diagnostic Breast Cancer, by Wolberg, Street and Mangasarian (UCI)",
        loader="load_breast_cancer",
        target="diagnosis",
    ),
    Example(
        "Wine",
        "Which of three grapes? The chemistry of 178 wines",
        "Wine cultivars, by Forina and others (UCI)",
        loader="load_wine",
        target="cultivar",
    ),
    Example(
        "Digits",
        "Which digit is it? Small pictures of handwriting",
        "Handwritten digits, by Alpaydin and Kaynak (UCI)",
        loader="load_digits",
        target="digit",
    ),
    Example(
        "Congressional votes",
        "Which party? Sixteen votes of each member",
        "1984 voting records, by Schlimmer (UCI)",
        openml_id=56,
    ),
    Example(
        "Breast cancer (original)",
        "Benign or malignant? Nine grades for each sample",
        "Breast Cancer Wisconsin, by Wolberg (UCI)",
        openml_id=15,
    ),
    Example(
        "Adult income",
        "Who earns over $50,000? Rows from a census",
        "Adult census income, by Becker and Kohavi (UCI)",
        openml_id=1590,
    ),
    Example(
        "Pen digits",
        "Which digit is it? The path of a pen",
        "Pen-based digits, by Alpaydin and Alimoglu (UCI)",
        openml_id=32,
    ),
)


def load_example(example: Example, downloaded: Path | None = None) -> "Dataset":
    import pyarrow as pa

    from engine.data.dataset import CREDIT, ImportOptions, Note
    from engine.data.invented import TABLES
    from engine.data.reading.files import read_file, read_pasted
    from engine.data.reading.readers.declared import DeclaredColumn
    from engine.data.reading.tables import from_declared

    if downloaded:
        dataset = read_file(downloaded)
    elif example.invented:
        cells = "\n".join("\t".join(row) for row in TABLES[example.invented]())
        dataset = read_pasted(cells, ImportOptions())
    else:
        from sklearn import datasets

        bunch = getattr(datasets, example.loader)()
        names = map(str, bunch.feature_names)
        columns = [DeclaredColumn(n, pa.array(v)) for n, v in zip(names, bunch.data.T, strict=True)]
        labels = pa.array([str(bunch.target_names[code]) for code in bunch.target])
        columns.append(DeclaredColumn(example.target, labels, "category"))
        dataset = from_declared(example.name, columns, ImportOptions())
    source = f", through OpenML (dataset {example.openml_id})" if example.openml_id else ""
    credit = Note(CREDIT, f"{example.credit}{source}.", quiet=True)
    return replace(dataset, name=example.name, notes=(credit, *dataset.notes))


def download(example: Example, cache: Path, control: Control, server: str = OPENML) -> Path:
    """Return the example's file. The first time, fetch it from OpenML and verify its checksum."""
    from http.client import HTTPException
    from urllib.error import HTTPError

    path = cache / f"openml-{example.openml_id}.arff"
    if path.is_file():
        return path
    try:
        about = json.loads(_fetch(f"{server}/{example.openml_id}", example, control))
        about = about["data_set_description"]
        data = _fetch(about["url"], example, control)
        intact = hashlib.md5(data, usedforsecurity=False).hexdigest() == about["md5_checksum"]
    except (HTTPError, HTTPException, ValueError, KeyError, TypeError) as error:
        if isinstance(error, HTTPError):
            error.close()  # It holds the server's open response.
        raise InputError(
            f"{example.name} could not be downloaded, because OpenML's server did not answer "
            "properly. Try again later, or try one of the examples that come with Foldwise."
        ) from error
    except OSError as error:
        raise InputError(
            f"{example.name} could not be downloaded, because OpenML could not be reached. Check "
            "the internet connection, or try one of the examples that come with Foldwise."
        ) from error
    if not intact:
        raise InputError(f"{example.name} was damaged on its way from OpenML. Try again.")
    with replacing(path) as draft:
        draft.write_bytes(data)
    return path


def _fetch(address: str, example: Example, control: Control) -> bytes:
    import ssl
    import urllib.request

    import certifi

    if not address.startswith(("https://", "http://")):
        raise ValueError(address)
    data = bytearray()
    trust = ssl.create_default_context()
    trust.load_verify_locations(certifi.where())  # A built program on macOS finds no others.
    with urllib.request.urlopen(address, timeout=_TIMEOUT, context=trust) as response:
        size = int(response.headers.get("Content-Length") or 0)
        while part := response.read1(1 << 16):
            control.check()
            data += part
            limits.check_bytes(max(size, len(data)))
            label = f"Downloading {example.name}: {len(data) / 1e6:.1f} MB"
            control.report(Progress(len(data) / size if size else 0, label))
    return bytes(data)
