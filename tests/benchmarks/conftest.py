import json
import lzma

import pytest

STORIES = {
    "fire": "仓库 起火 消防员 扑救 浓烟 疏散",
    "fraud": "骗子 转账 老人 存款 电话 冻结",
    "flood": "洪水 决堤 村民 转移 抢险 沙袋",
}


@pytest.fixture
def tiny_set(tmp_path, monkeypatch):
    """The name of a set of three plainly different cases, with six reports each."""
    (tmp_path / "corpora").mkdir()
    with lzma.open(tmp_path / "corpora" / "tiny.jsonl.xz", "wt", encoding="utf-8") as file:
        for label, story in STORIES.items():
            for word in story.split():
                row = {"text": story.replace(word, ""), "label": label}
                print(json.dumps(row | {"title": "", "published_at": "2024-03-01"}), file=file)
    monkeypatch.setenv("CASETRACE_BENCH_DATA", str(tmp_path))
    return "tiny"
