import socket
from collections import Counter, defaultdict
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from casetrace.cli import app
from casetrace.demo import REPORTS


def test_version(sqlite_site):
    assert sqlite_site.command("--version").stdout == f"casetrace {version('casetrace')}\n"


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("MAX_PAGE_SIZE", "many", "CASETRACE_MAX_PAGE_SIZE"),
        (
            "DATABASE_URL",
            "mysql://user:hunter2@/cases?unix_socket={folder}",
            "CASETRACE_DATABASE_URL",
        ),
        ("DATABASE_URL", "postgresql://user:hunter2@/cases?host={folder}", "Cannot use the data"),
        ("API_KEY", "hunter2\n", "CASETRACE_API_KEY: Use only"),
        ("CORS_ORIGINS", "board.example", "CASETRACE_CORS_ORIGINS: Give origins"),
        ("ALLOWED_HOSTS", "cases.example:80", "CASETRACE_ALLOWED_HOSTS: Give names"),
        ("DATA_DIR", "{folder}/file/data", "CASETRACE_DATA_DIR"),
    ],
)
def test_a_bad_setting_is_named_without_its_password(tmp_path, name, value, cause):
    (tmp_path / "file").touch()
    environment = {"CASETRACE_DATA_DIR": str(tmp_path), "CASETRACE_DATABASE_URL": ""}
    environment[f"CASETRACE_{name}"] = value.format(folder=tmp_path)
    result = CliRunner().invoke(app, ["migrate"], env=environment)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert "hunter2" not in result.stderr


def test_a_port_that_is_taken_is_named_before_any_work_starts(sqlite_site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = sqlite_site.command("serve", "--demo", "--port", port)
    assert result.returncode == 1
    assert str(port) in result.stderr
    assert "--port" in result.stderr
    assert not sqlite_site.data_dir.exists()


def test_the_demo_is_ready_when_the_server_opens_and_is_loaded_once(sqlite_site):
    sqlite_site.serve("--demo", "--no-worker").stop()  # a start that leaves the demo half done
    server = sqlite_site.serve("--demo")
    demo = server.api.read("/v1/corpora/demo")
    assert demo["document_count"] == len(REPORTS.read_bytes().splitlines())
    assert server.api.read(f"/v1/runs/{demo['active_run_id']}/metrics")["bcubed"] >= 0.9
    documents = server.api.read_all("/v1/corpora/demo/documents")
    for kind in ("kindergarten-", "gas-blast-", "fraud-"):
        homes = defaultdict(Counter)
        for document in documents:
            if document["label"].startswith(kind):
                homes[document["label"]][document["case_id"]] += 1
        main_cases = {cases.most_common(1)[0][0] for cases in homes.values()}
        assert len(main_cases - {None}) == len(homes) == 2, homes
    cases = server.api.read_all("/v1/corpora/demo/cases")
    assert len(cases) == server.api.read(f"/v1/runs/{demo['active_run_id']}")["n_clusters"]
    matcher = server.api.read("/v1/matchers/demo")
    assert (matcher["status"], matcher["run_id"]) == ("succeeded", demo["active_run_id"])
    example = server.api.read("/openapi.json")["components"]["schemas"]["ScoreRequest"]["examples"]
    assert server.api.post("/v1/matchers/demo/score", json=example[0]).json()["items"][0]["match"]
    server.stop()

    api = sqlite_site.serve("--demo").api
    assert api.read_all("/v1/corpora") == [demo]
    assert len(api.read_all("/v1/corpora/demo/runs")) == 1
    assert api.read_all("/v1/matchers") == [matcher]
