import json
import lzma

import pytest
from typer.testing import CliRunner

from casetrace.cli import app
from tests.reports import reports


def lines(documents):
    return "".join(json.dumps(document, ensure_ascii=False) + "\n" for document in documents)


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(content, *options, name="in.jsonl"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = ["cluster", name, "--method", "graph", *options]
        return CliRunner().invoke(app, arguments, env={"COLUMNS": "200"}, catch_exceptions=False)

    return run


def test_the_default_method_prints_cases_and_scores_and_writes_a_row_per_line(
    sqlite_site, tmp_path
):
    documents = [*reports(), {"id": 7, "text": "😀"}]
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(lines(documents), encoding="utf-8")
    result = sqlite_site.command("cluster", source, "--output", output)

    assert result.returncode == 0, result.stderr
    assert "100%" in result.stderr
    assert "榆泊养老诈骗案" in result.stdout
    assert "Documents: 16  Clusters: 3  Left alone: 1" in result.stdout
    assert "ACC 1.000" in result.stdout
    rows = [json.loads(line) for line in output.read_text(encoding="utf-8").splitlines()]
    assert [row["id"] for row in rows] == [str(document["id"]) for document in documents]
    assert rows[0]["cluster"] == rows[4]["cluster"] != rows[5]["cluster"]
    assert rows[-1]["cluster"] is None
    assert not sqlite_site.data_dir.exists()


def test_headlines_are_printed_as_they_are_and_scores_need_labels(cluster):
    result = cluster(lines([{"title": "[/bold] ferry :smile: collision"}] * 2))
    assert "[/bold] ferry :smile: collision" in result.stdout
    assert "ACC" not in result.stdout


def test_a_file_saved_on_windows_or_packed_reads_the_same(cluster):
    plain = lines(reports())
    expected = cluster(plain).stdout
    assert "Clusters: 3" in expected
    assert cluster("\ufeff" + plain.replace("\n", "\r\n\r\n")).stdout == expected
    assert cluster(lzma.compress(plain.encode()), name="in.jsonl.xz").stdout == expected


def test_a_terminal_with_no_chinese_still_gets_the_table(tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_text(lines(reports()), encoding="utf-8")
    result = CliRunner(charset="ascii").invoke(app, ["cluster", str(source), "--method", "graph"])
    assert result.exit_code == 0, result.exception
    assert "Corvale" in result.stdout
    assert "????" in result.stdout


def test_unknown_fields_are_reported(cluster):
    result = cluster(lines([{"title": "仓库起火", "content": "正文"}]))
    assert result.exit_code == 0
    assert "Ignored fields: 'content'" in result.stderr


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("\n", [], "holds no documents"),
        ('{"text": "a"}\n\n{"text": \n', [], "line 3"),
        ('[{"text": "a"}]', [], "one JSON object"),
        ('{"content": "a"}', [], "line 1: A document needs a title or a text"),
        ('{"text": "a", "published_at": "3/4/25"}', [], "line 1: published_at: '3/4/25'"),
        ('{"text": "仓库"}'.encode("gbk"), [], "not UTF-8"),
        ('{"text": "仓库起火"}', ["--n-clusters", "2"], "only 1 distinct"),
        ('{"text": "a"}', ["--method", "magic"], "Unknown method"),
        ('{"text": "a"}', ["--granularity", "2"], "granularity"),
        ('{"text": "a"}', ["--output", "out.txt"], ".jsonl"),
        ('{"text": "a"}', ["--output", "in.jsonl"], "overwrite the input"),
        ('{"text": "a"}', ["--output", "none/out.jsonl"], "Cannot write"),
    ],
)
def test_bad_input_names_its_cause(cluster, content, options, cause):
    result = cluster(content, *options)
    assert result.exit_code == 1
    assert cause in result.stderr


def test_a_missing_file_is_named(tmp_path):
    result = CliRunner().invoke(app, ["cluster", str(tmp_path / "none.jsonl")])
    assert result.exit_code == 1
    assert "none.jsonl" in result.stderr
