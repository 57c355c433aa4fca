import hashlib
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from tests.support.service import problem

FULL = {
    "comment_of": "a0",
    "engagement": {"reposts": 1, "comments": 0, "likes": 12_000, "views": None},
    "id": "a1",
    "title": "臺北ＡＢＣ火災",
    "text": "<b>倉庫</b> 起火 😀\r\n",
    "url": "https://news.example/1",
    "source": "法槐网",
    "author": "小李",
    "published_at": "2025-03-01T04:00:00Z",
    "repost_of": "a0",
    "label": "fire",
    "elements": [{"text": "臺北", "type": "place"}],
    "metadata": {"likes": 2**70, "tags": ["火", None, 1.5]},
}


def counts(receipt):
    return receipt["created"], receipt["updated"], receipt["unchanged"]


def found(api, corpus, **filters):
    return [document["id"] for document in api.read_all(f"{corpus}/documents", **filters)]


def nested(levels):
    return {"a": nested(levels - 1)} if levels > 1 else {"a": 1}


def test_a_document_comes_back_untouched_and_can_be_sent_again(api):
    corpus = api.new_corpus()
    assert api.add(corpus, [FULL])["items"] == [{"id": "a1", "case_id": None}]
    stored = api.read(f"{corpus}/documents/a1")
    added = {"received_at": stored["received_at"], "case_id": None, "assignment": "none"}
    assert stored == FULL | added
    assert counts(api.add(corpus, [stored])) == (0, 0, 1)


def test_the_same_id_replaces_the_whole_document(api):
    corpus = api.new_corpus([FULL])
    assert counts(api.add(corpus, [{"id": "a1", "text": "更正"}])) == (0, 1, 0)
    stored = api.read(f"{corpus}/documents/a1")
    assert (stored["text"], stored["title"], stored["metadata"]) == ("更正", None, {})
    assert (found(api, corpus, q="更正"), found(api, corpus, q="起火")) == (["a1"], [])
    assert api.read(corpus)["document_count"] == 1


def test_a_change_of_metadata_alone_is_stored(api):
    corpus = api.new_corpus([{"id": "a", "text": "报道", "metadata": {"seen": 1}}])
    receipt = api.add(corpus, [{"id": "a", "text": "报道", "metadata": {"seen": True}}])
    assert counts(receipt) == (0, 1, 0)
    assert api.read(f"{corpus}/documents/a")["metadata"]["seen"] is True


def test_within_a_request_the_last_wins(api):
    corpus = api.new_corpus()
    batch = [{"id": 7, "text": "初稿"}, {"id": "b", "text": "其他"}, {"id": "7", "text": "定稿"}]
    receipt = api.add(corpus, batch)
    assert [item["id"] for item in receipt["items"]] == ["7", "b", "7"]
    assert counts(receipt) == (2, 0, 1)
    assert api.read(f"{corpus}/documents/7")["text"] == "定稿"
    assert counts(api.add(corpus, batch)) == (0, 0, 3)


def test_a_whole_number_is_the_same_id_with_or_without_a_decimal_point(api):
    corpus = api.new_corpus([{"id": 8.0, "text": "转发微博", "repost_of": 7.0, "label": 1.5}])
    stored = api.read(f"{corpus}/documents/8")
    assert (stored["repost_of"], stored["label"]) == ("7", "1.5")


def test_a_missing_id_is_made_from_the_content(api):
    canonical = (
        '{"author":null,"published_at":"2025-03-01","source":null,'
        '"text":"仓库起火","title":null,"url":null}'
    )
    expected = hashlib.sha256(canonical.encode()).hexdigest()[:32]
    document = {"text": "仓库起火", "published_at": "2025-03-01"}
    corpus = api.new_corpus([document])
    assert api.add(corpus, [document | {"metadata": {"likes": 5}}])["created"] == 0
    assert found(api, corpus) == [expected]


@pytest.mark.parametrize(
    "document_id", ["https://news.example/a/b?x=1&y=%2F#top", "a/", "/a//b", "案 1", "'; --"]
)
def test_an_id_may_hold_slashes_and_other_marks(api, document_id):
    corpus = api.new_corpus([{"id": document_id, "text": "报道"}])
    assert api.read(f"{corpus}/documents/{quote(document_id)}")["id"] == document_id
    assert found(api, corpus, id=document_id) == [document_id]
    path = f"{corpus}/documents/{quote(document_id, safe='')}"
    assert api.delete(path).status_code == 204
    problem(api.get(path), 404, "document_not_found")
    assert api.read(corpus)["document_count"] == 0


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"url": "https://news.example"}, "needs a title or a text"),
        ({"title": " ", "text": "\n"}, "needs a title or a text"),
        ("报道", "JSON object"),
        ({"text": 5}, "text"),
        ({"text": "a\0b"}, "text: Holds a NUL"),
        ({"title": "a\ud83d"}, "title: Holds a lone surrogate"),
        ({"text": "a", "id": "\ud83d"}, "id: Holds a lone surrogate"),
        ({"text": "a", "id": ""}, "id"),
        ({"text": "a", "id": True}, "id"),
        ({"text": "a", "id": float("nan")}, "id"),
        ({"text": "a", "id": 4.9e18}, "lost its last digits"),
        ({"text": "a", "id": "案" * 700}, "2,000 bytes"),
        ({"text": "a", "metadata": {"x": [float("nan")]}}, "metadata: Holds NaN"),
        ({"text": "a", "metadata": {"\0": 1}}, "metadata: Holds a NUL"),
        ({"text": "a", "elements": [{"text": "王某文"}]}, "elements[0].type"),
        ({"text": "a", "published_at": "soon"}, "published_at"),
        ({"text": "a", "published_at": "0001-01-01"}, "published_at"),
        ({"text": "a", "published_at": "2025-03-01+08:00"}, "published_at"),
        ({"text": "a", "content": "b"}, "content: Unknown field"),
    ],
)
def test_one_bad_document_is_named_and_stops_the_batch(api, bad, cause):
    corpus = api.new_corpus()
    response = api.send_json(f"{corpus}/documents", {"documents": [{"text": "好"}, bad]})
    detail = problem(response, 422, "invalid_request")
    assert detail.startswith("documents[1]")
    assert cause in detail
    assert found(api, corpus) == []


def test_on_error_skip_stores_the_good_documents(api):
    corpus = api.new_corpus()
    batch = [{"id": "a"}, {"id": "b", "text": "好"}, {"id": "\ud83d", "\ud83d": 1}, None]
    receipt = api.add(corpus, batch, on_error="skip")
    assert (receipt["created"], receipt["skipped"]) == (1, 3)
    assert [item["id"] for item in receipt["items"]] == ["a", "b", None, None]
    assert ["error" in item for item in receipt["items"]] == [True, False, True, True]
    assert "title or a text" in receipt["items"][0]["error"]["detail"]
    assert found(api, corpus) == ["b"]


@pytest.mark.parametrize(
    ("documents", "setting"),
    [
        ([{"text": "字" * 200_001}], "MAX_TEXT_CHARACTERS"),
        ([{"text": "a"}] * 10_001, "MAX_REQUEST_DOCUMENTS"),
        ([{"text": "a", "metadata": {"a": "x" * 2**16}}], "MAX_METADATA_BYTES"),
        ([{"text": "a", "metadata": nested(17)}], "MAX_METADATA_DEPTH"),
        ([{"text": "a", "metadata": nested(500)}], "MAX_METADATA_DEPTH"),
    ],
)
def test_past_a_limit_the_setting_is_named(api, documents, setting):
    response = api.send_json(f"{api.new_corpus()}/documents", {"documents": documents})
    assert f"CASETRACE_{setting}" in problem(response, 422, "limit_exceeded")


def test_a_document_at_every_limit_is_stored(api):
    varied_id = "".join(hashlib.sha256(bytes([n])).hexdigest() for n in range(32))[:2000]
    document = {"id": varied_id, "text": "字" * 200_000, "metadata": nested(16)}
    assert api.add(api.new_corpus(), [document])["created"] == 1


@pytest.mark.parametrize("announced", [True, False])
def test_a_body_past_the_limit_is_refused(api, announced):
    chunks = [b" " * 2**20] * 65
    response = api.post(
        f"{api.new_corpus()}/documents",
        content=b"".join(chunks) if announced else iter(chunks),
        headers={"content-type": "application/json"},
    )
    assert "CASETRACE_MAX_BODY_BYTES" in problem(response, 413, "body_too_large")


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("2025-07-01", "2025-07-01T04:00:00Z"),
        ("2025-01-01 09:30", "2025-01-01T14:30:00Z"),
        ("2025-01-01T09:30:00+08:00", "2025-01-01T01:30:00Z"),
    ],
)
def test_a_time_without_a_zone_is_read_in_the_corpus_zone(api, given, stored):
    document = {"id": "a", "text": "news", "published_at": given}
    corpus = api.new_corpus([document], timezone="America/New_York")
    assert api.read(f"{corpus}/documents/a")["published_at"] == stored


@pytest.mark.parametrize("given", ["2023年11月26日 23:06:40", "1701011200000", 1701011200])
def test_a_time_is_read_as_people_write_it(api, given):
    corpus = api.new_corpus([{"id": "a", "text": "报道", "published_at": given}])
    assert api.read(f"{corpus}/documents/a")["published_at"] == "2023-11-26T15:06:40Z"
    assert found(api, corpus, since="2023/11/26", until="2023年11月27日") == ["a"]


@pytest.mark.parametrize("given", ["02月01日 22:55", "3小时前", "03/04/2025"])
def test_a_time_in_doubt_is_kept_raw_with_a_warning(api, given):
    corpus = api.new_corpus()
    document = {"id": "a", "text": "报道", "published_at": given, "metadata": {"likes": 1}}
    assert given in api.add(corpus, [document])["items"][0]["warning"]
    stored = api.read(f"{corpus}/documents/a")
    assert stored["published_at"] is None
    assert stored["metadata"] == {"likes": 1, "published_at_raw": given}
    assert counts(api.add(corpus, [document])) == (0, 0, 1)
    refusal = api.get(f"{corpus}/documents", params={"since": given})
    assert given in problem(refusal, 422, "invalid_request")


def test_since_and_until_are_half_open(api):
    days = [{"id": day, "text": "报道", "published_at": f"2025-03-0{day}"} for day in "123"]
    corpus = api.new_corpus([*days, {"id": "undated", "text": "报道"}])
    assert found(api, corpus, since="2025-03-02") == ["2", "3"]
    assert found(api, corpus, since="2025-03-01", until="2025-03-02T16:00:00Z") == ["1", "2"]
    assert "since" in problem(api.get(f"{corpus}/documents?since=soon"), 422, "invalid_request")


def test_a_plus_that_a_url_turned_into_a_space_is_explained(api):
    response = api.get(f"{api.new_corpus()}/documents?since=2025-03-02T00:00:00+08:00")
    assert "%2B" in problem(response, 422, "invalid_request")


def test_filters_take_their_text_literally_and_fold_spellings(api):
    corpus = api.new_corpus(
        [
            FULL,
            {"id": "percent", "text": "涨幅 50% 以上"},
            {"id": "under", "text": "a_b c\\d e/f"},
            {"id": "plain", "text": "axb 500", "source": "晚报"},
        ]
    )
    assert found(api, corpus, q="台北abc") == found(api, corpus, q="仓库") == ["a1"]
    assert found(api, corpus, q="漲幅") == found(api, corpus, q="50%") == ["percent"]
    assert found(api, corpus, q="％") == ["percent"]
    assert found(api, corpus, q="A_B") == found(api, corpus, q="c\\d e/f") == ["under"]
    assert found(api, corpus, source="晚报") == ["plain"]
    assert found(api, corpus, id=["plain", "a1", "none"]) == ["a1", "plain"]


def test_concurrent_posts_of_the_same_documents_create_each_once(api):
    corpus = api.new_corpus()
    batch = [{"id": n, "text": f"报道 {n}"} for n in range(150)]
    with ThreadPoolExecutor(6) as pool:
        receipts = list(pool.map(lambda _: api.add(corpus, batch), range(6)))
    assert sum(receipt["created"] for receipt in receipts) == 150
    assert api.read(corpus)["document_count"] == len(found(api, corpus)) == 150
