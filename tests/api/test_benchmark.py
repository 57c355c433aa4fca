"""The service's benchmarks, which would otherwise fall behind the API unnoticed."""

import json
import lzma

from benchmarks import importing, service
from benchmarks.folders import DATA_VARIABLE
from tests.reports import reports


def test_it_posts_trains_and_reports(tmp_path, monkeypatch, capsys):
    (tmp_path / "corpora").mkdir()
    lines = "\n".join(map(json.dumps, reports()))
    (tmp_path / "corpora" / "few.jsonl.xz").write_bytes(lzma.compress(lines.encode()))
    monkeypatch.setenv(DATA_VARIABLE, str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr("sys.argv", ["service", "few", "--request", '{"method": "graph"}'])
    service.main()

    printed = capsys.readouterr().out
    for part in ("15 documents", "graph on cpu", "Peak memory", "acc 1,", "median"):
        assert part in printed


def test_it_imports_a_generated_file_twice(monkeypatch, capsys):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr("sys.argv", ["importing", "--rows", "20"])
    importing.main()

    printed = capsys.readouterr().out
    for part in ("20 created", "20 unchanged", "rows a second", "MB in the server"):
        assert part in printed
