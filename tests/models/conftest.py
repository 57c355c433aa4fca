"""Fixtures for the library's tests: the demo corpus, and a quick model of any method."""

import json
import os
from datetime import datetime
from importlib.resources import files
from importlib.util import find_spec

import pytest

from casetrace_models import METHODS, Document, Matcher

# On a hundred texts, UMAP takes longer to compile than to run as plain Python.
os.environ.setdefault("NUMBA_DISABLE_JIT", "1")


@pytest.fixture(scope="session")
def demo_rows():
    lines = files("casetrace").joinpath("demo/reports.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture(scope="session")
def demo_documents(demo_rows):
    return tuple(
        Document(
            id=row["id"],
            title=row.get("title") or "",
            text=row["text"],
            published_at=datetime.fromisoformat(row["published_at"]),
        )
        for row in demo_rows
    )


@pytest.fixture(scope="session")
def demo_labels(demo_rows):
    return tuple(row["label"] for row in demo_rows)


@pytest.fixture(scope="session")
def demo_matcher(demo_documents, tmp_path_factory):
    """The folder of a small matcher, mined from the demo corpus."""
    folder = tmp_path_factory.mktemp("matcher")
    clusters = METHODS["graph"](n_clusters=11).fit(demo_documents).labels_
    small = {"embedding_size": 32, "filters": 32, "hidden_size": 32, "max_length": 60}
    Matcher(device="cpu", params=small).fit_cases(demo_documents, clusters).save(folder)
    return str(folder)


@pytest.fixture(scope="session")
def quick_model(request):
    """Makes an unfitted model on the CPU, with the preset `tiny` if its method has one."""

    def make(method, **settings):
        if method == "n2d" and find_spec("umap") is None:
            pytest.skip("n2d needs umap-learn")
        if method == "n2d":
            settings["params"] = {"umap_epochs": 20, **settings.get("params", {})}
        if method == "stcsmm":
            matcher = request.getfixturevalue("demo_matcher")
            settings["params"] = {"matcher": matcher, **settings.get("params", {})}
        preset = "tiny" if "tiny" in METHODS[method].presets else "default"
        return METHODS[method](**{"preset": preset, "device": "cpu", **settings})

    return make
