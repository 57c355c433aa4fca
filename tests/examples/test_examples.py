"""The examples that need no generated code, run as their reader would run them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.reports import reports

EXAMPLES = Path(__file__).parents[2] / "examples"

pytestmark = pytest.mark.one_database


@pytest.fixture
def run_example(api, tmp_path):
    """Runs a command in a folder that has `reports.jsonl`, and gives what it printed."""
    lines = "\n\n".join(map(json.dumps, reports()))
    (tmp_path / "reports.jsonl").write_text(lines)
    environment = os.environ | {"CASETRACE_URL": str(api.base_url), "no_proxy": "*"}

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_python_example_finds_the_cases_and_follows_a_late_report(run_example):
    script = EXAMPLES / "follow_cases.py"
    printed = run_example(sys.executable, script, "reports.jsonl", "--method", "graph")
    *cases, arrival = printed.splitlines()
    assert [case.split()[0] for case in cases] == ["5", "5", "4"]
    assert arrival.startswith("ferry-4 joined: Corvale ferry")


@pytest.mark.skipif(not all(map(shutil.which, ["curl", "jq"])), reason="Needs curl and jq.")
def test_the_walkthrough_ends_with_a_renamed_case_and_leaves_nothing(run_example, api):
    printed = run_example(EXAMPLES / "walkthrough.sh", "reports.jsonl", "graph")
    assert '{"size":6,"name":"The case to watch"}' in printed
    assert "late" in json.loads(printed.splitlines()[-1])
    assert api.get("/v1/corpora/walkthrough").status_code == 404
