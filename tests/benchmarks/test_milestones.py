"""The figures of milestones, on an invented case."""

import json
from datetime import UTC, datetime

from benchmarks.milestones import Case, describe, milliseconds, missed_steps, steadiness
from casetrace_models import Document

TITLES = {1: "青石镇一仓库深夜起火", 10: "青石镇仓库纵火案开庭", 20: "青石镇仓库纵火案宣判"}
CASE = Case(
    "fire",
    [
        Document(title=e, published_at=datetime(2024, 3, day, tzinfo=UTC))
        for day, e in TITLES.items()
    ],
    ["青石镇", "仓库"],
)


def test_a_step_is_found_only_with_its_stage_and_within_two_days(tmp_path, monkeypatch):
    rows = [
        {"corpus": "tiny", "label": label, "stage": stage, "date": f"2024-03-{day}"}
        for label, stage, day in [
            ("fire", "trial", 12),
            ("fire", "verdict", 23),
            ("fire", "appeal_verdict", 20),
            ("flood", "trial", 10),
        ]
    ]
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels" / "milestones.jsonl").write_text("\n".join(map(json.dumps, rows)))
    monkeypatch.setenv("CASETRACE_BENCH_DATA", str(tmp_path))
    assert missed_steps("tiny", {"fire": CASE}) == (rows[1:], 4)


def test_a_case_is_compared_timed_and_shown():
    assert set(steadiness([CASE]).values()) == {1.0}
    assert milliseconds(CASE).keys() == {"a report read", "an arrival"}
    assert "2024-03-20 verdict (1) 青石镇仓库纵火案宣判" in describe(CASE)
