import pytest

from tests.support.service import problem


@pytest.mark.parametrize("name", ["法治新闻_2025", "ข่าวที่", "a-B", "x" * 64])
def test_a_corpus_is_created_once_and_can_be_deleted(api, name):
    created = api.post("/v1/corpora", json={"name": name})
    assert created.status_code == 201
    corpus = created.json()
    assert (corpus["timezone"], corpus["document_count"]) == ("Asia/Shanghai", 0)
    assert corpus["active_run_id"] is None
    assert api.read(f"/v1/corpora/{name}") == corpus
    assert corpus in api.read_all("/v1/corpora")

    problem(api.post("/v1/corpora", json={"name": name}), 409, "corpus_exists")
    assert api.delete(f"/v1/corpora/{name}").status_code == 204
    problem(api.get(f"/v1/corpora/{name}"), 404, "corpus_not_found")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("name", ""),
        ("name", "x" * 65),
        ("name", "a/b"),
        ("name", ".."),
        ("name", "a\n"),
        ("timezone", "Mars/Olympus"),
        ("timezone", "../UTC"),
        ("timezone", "localtime"),
        ("description", "a\0"),
        ("stop_words", [" "]),
        ("user_words", ["\ud83d"]),
        ("colour", "red"),
    ],
)
def test_a_bad_field_is_named(api, field, value):
    response = api.send_json("/v1/corpora", {"name": "refused", field: value})
    assert problem(response, 422, "invalid_request").startswith(field)


def test_patch_changes_only_the_fields_given(api):
    corpus = api.new_corpus(description="Courts", stop_words=["记者"])
    before = api.read(corpus)
    api.patch(corpus, json={"timezone": "UTC", "description": None})
    assert api.read(corpus) == before | {"timezone": "UTC", "description": None}


def test_an_answer_can_be_sent_back_with_its_read_only_fields(api):
    corpus = api.new_corpus()
    before = api.read(corpus)
    changes = {"user_words": ["GPT-4.5"], "document_count": 9, "name": "other"}
    assert api.patch(corpus, json=before | changes).json() == before | {"user_words": ["GPT-4.5"]}


def test_a_new_corpus_inherits_nothing_from_a_deleted_one_of_its_name(api):
    corpus = api.new_corpus([{"text": "旧报道"}])
    api.delete(corpus)
    api.post("/v1/corpora", json={"name": corpus.rpartition("/")[2]})
    assert api.read_all(f"{corpus}/documents") == []
