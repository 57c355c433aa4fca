"""Files as real crawlers left them, wherever the benchmark's data are at hand."""

import os
from pathlib import Path

import pytest

from benchmarks.folders import DATA_VARIABLE

pytestmark = pytest.mark.skipif(DATA_VARIABLE not in os.environ, reason=f"needs {DATA_VARIABLE}")


def content_of(name):
    return Path(os.environ[DATA_VARIABLE], name).read_bytes()


@pytest.mark.parametrize(
    ("name", "text", "id", "documents", "dated", "skipped", "warning"),
    [
        ("weibo_search.csv", "微博正文", "id", 200, 200, 0, None),
        ("weibo_crawler.csv", "content", "_id", 132, 132, 0, None),
        ("multiline.csv", "p_text", "mid", 200, 0, 0, None),
        ("rounded_ids.csv", "微博正文", "bid", 372, 0, 0, "46 for 372"),
        ("gb18030.csv", "微博正文", "bid", 372, 0, 0, "46 for 372"),
        ("comments.csv", "text", None, 200, 200, 0, None),
        ("browser_scraper.csv", "WB_text", None, 139, 0, 18, "no year"),
        ("posts.xlsx", "text", "id", 100, 0, 0, "no year"),
    ],
)
def test_a_crawlers_file_needs_no_options(read, name, text, id, documents, dated, skipped, warning):
    found = read(content_of(f"exports/{name}"), name)
    by_id = {document.id: document for document in found.items}
    assert (found.columns["text"], found.columns.get("id")) == (text, id)
    assert (len(by_id), found.skipped) == (documents, skipped)
    assert sum(bool(document.published_at) for document in by_id.values()) == dated
    assert [warning in given for given in found.warnings] == ([True] if warning else [])


def test_a_real_pair_set(read):
    found = read(content_of("pairs/bq.dev.jsonl.xz"), "bq.dev.jsonl.xz", pairs=True)
    assert (len(found.items), found.items[0].split) == (10_000, "dev")
