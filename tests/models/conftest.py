"""Fixtures for the library's tests: the demo corpus, and a quick model of any method."""

import json
from datetime import datetime
from importlib.resources import files
from importlib.util import find_spec

import pytest

from casetrace_models import METHODS, Document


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
def quick_model():
    """Makes an unfitted model on the CPU, with the preset `tiny` if its method has one."""

    def make(method, **settings):
        if method == "n2d" and find_spec("umap") is None:
            pytest.skip("n2d needs umap-learn")
        preset = "tiny" if "tiny" in METHODS[method].presets else "default"
        return METHODS[method](**{"preset": preset, "device": "cpu", **settings})

    return make
