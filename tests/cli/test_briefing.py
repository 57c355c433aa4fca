import json

import docx
import pytest
from typer.testing import CliRunner

from casetrace.cli import app
from tests.support.stories import BLAST, FRAUD


@pytest.fixture
def brief(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    comment = {"id": "c", "text": "必须严查责任人", "comment_of": "blast0"}
    lines = (json.dumps(each, ensure_ascii=False) for each in (*BLAST, *FRAUD, comment))
    (tmp_path / "news.jsonl").write_text("\n".join(lines), encoding="utf-8")

    def run(*options):
        arguments = ["briefing", "news.jsonl", "--method", "graph", *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return run


def test_it_prints_the_newest_day_and_leaves_no_file(brief, tmp_path):
    result = brief()
    assert result.exit_code == 0, result.stderr
    assert result.stdout.startswith("# ")
    assert BLAST[5]["title"] in result.stdout
    assert "榆泊" not in result.stdout
    assert [each.name for each in tmp_path.iterdir()] == ["news.jsonl"]


def test_it_takes_the_day_and_the_format(brief, tmp_path):
    briefing = json.loads(brief("--date", "2025/3/2", "--days", "2", "--format", "json").stdout)
    assert [case["window_count"] for case in briefing["new"]] == [5]
    assert [case["stage"] for case in briefing["developments"]] == ["trial"]
    assert brief("--date", "2025-04-15", "--output", "日报.DOCX").exit_code == 0
    paragraphs = docx.Document(str(tmp_path / "日报.DOCX")).paragraphs
    assert any("十五年" in paragraph.text for paragraph in paragraphs)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--date", "soon"], "--date"),
        (["--timezone", "Beijing"], "--timezone"),
        (["--output", "a.pdf"], ".json, .md or .docx"),
        (["--output", "a.md", "--format", "docx"], "must end in .docx"),
    ],
)
def test_a_bad_option_is_named_before_the_file_is_read(brief, options, cause):
    result = brief(*options)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert "Columns" not in result.stderr
