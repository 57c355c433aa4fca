"""An import overwrites no other report, and doubles none."""

import json
from pathlib import Path

import pytest

from casetrace.cases.placement.receiving import store_documents
from casetrace.core.settings import Settings
from casetrace.corpora.service import get_corpus
from casetrace.documents.file_reader import DocumentReader
from casetrace.documents.storing import prepare_rows
from casetrace.files import ReadOptions
from casetrace.imports.recognition import Recogniser
from tests.support.incidents import ids, report
from tests.support.service import counts, name_in

CRAWLS = Path(__file__).parents[1] / "files" / "crawls"
STORED_BY_0_1_0 = json.loads(Path(__file__).with_name("stored_by_0_1_0.json").read_text("utf-8"))


def numbered(document_ids, **texts):
    rows = (
        f"{number},{texts.get(each, report(each)['text'])}\n"
        for number, each in enumerate(document_ids, 1)
    )
    return "编号,正文\n" + "".join(rows)


@pytest.fixture
def corpus(api):
    return api.new_corpus()


@pytest.fixture
def load(shared_site, corpus, tmp_path):
    """One batch of an import, without its process. Gives the numbers created and updated."""

    def run(content, name="in.csv", **columns):
        (path := tmp_path / "upload").write_bytes(content.encode())
        reader = DocumentReader(
            path, name, "Asia/Shanghai", Settings(), ReadOptions(columns=columns)
        )
        documents = {each.id: each for each in reader.last_of_each() if each}
        with shared_site.database().write() as session:
            locked = get_corpus(session, name_in(corpus), lock=True)
            recogniser = Recogniser(session, locked.key)
            batch = recogniser.match(session, prepare_rows(documents.values()), documents)
            stored = store_documents(session, locked, batch.rows)
            recogniser.remember(session, batch)
        assert (stored[0], sum(stored)) == (
            len(batch.new_ids),
            len(batch.rows),
        )  # as a dry run counts
        return stored

    return run


@pytest.mark.one_database
def test_two_files_that_count_from_one_are_both_kept_until_one_is_taken_back(api, corpus):
    first, second = numbered(ids("a", 150)).encode(), numbered(ids("b", 60)).encode()
    first_import = api.start_import(corpus, first)
    api.finish(first_import)
    result = api.import_file(corpus, second)
    assert (counts(result), result["columns"]) == ((60, 0, 0, 0), {"text": "正文"})
    assert "'编号' has the ids of other stored reports" in result["warnings"][0]
    api.add(corpus, [report("c0")])
    assert api.read(corpus)["document_count"] == 211

    answer = api.delete(f"{first_import}/documents")
    assert answer.status_code == 202
    purge = api.finish(answer.headers["location"])
    assert (purge["result"], purge["import_id"]) == ({"deleted": 150}, name_in(first_import))
    left = api.read_all(f"{corpus}/documents")
    assert [each["text"] for each in left] == [
        report(each)["text"] for each in (*ids("b", 60), "c0")
    ]
    assert left[0]["metadata"] == {"编号": "1"}
    assert counts(api.import_file(corpus, second)) == (0, 0, 60, 0)


def test_an_edited_row_replaces_its_report_in_either_file(load):
    first, second = ids("a", 5), ids("b", 7)
    assert [load(numbered(each)) for each in (first, second) * 2] == [
        (5, 0),
        (7, 0),
        (0, 0),
        (0, 0),
    ]
    for document_ids in (first, second):
        edited = document_ids[1]
        content = numbered(
            document_ids, **{edited: report(edited)["text"] + " Two more were hurt."}
        )
        assert [load(content), load(content)] == [(0, 1), (0, 0)]
    assert load(numbered(ids("c", 2)), id="编号") == (0, 2)


def test_a_file_that_is_numbered_anew_adds_only_its_new_reports(load):
    load(numbered(ids("a", 5)))
    grown = numbered([*ids("b", 2), *ids("a", 5)])
    assert [load(grown)[0], load(grown)] == [2, (0, 0)]


@pytest.mark.parametrize(
    ("stored", "row", "is_same"),
    [
        ({"text": "仓库起火"}, {"text": "仓库起火，已扑灭"}, True),
        (
            {"title": "大巴侧翻", "text": "详见视频"},
            {"title": "煤矿透水", "text": "详见视频"},
            False,
        ),
        (
            {"text": "警方通报：张某已被刑事拘留，案件正在侦办", "published_at": "2025-03-01"},
            {"text": "警方通报：李某已被刑事拘留，案件正在侦办", "published_at": "2025-06-09"},
            False,
        ),
        ({"text": "愿大家平安", "author": "甲"}, {"text": "愿大家平安", "author": "乙"}, False),
        ({"text": "加油"}, {"text": "加油站爆炸，三人受伤"}, False),
        ({"text": "甲市仓库发生火灾，消防员到场"}, {"text": "乙市工厂发生爆炸，消防员到场"}, False),
        (
            {"text": "仓库起火", "url": "https://a/1"},
            {"text": "明火已灭", "url": "https://a/1"},
            True,
        ),
        (
            {"title": "临江化工厂储罐区爆炸", "text": "快讯"},
            {"title": "临江化工厂储罐区爆炸", "text": "详情"},
            True,
        ),
        (
            {"title": "警方通报", "text": "仓库起火"},
            {"title": "警方通报", "text": "大巴侧翻"},
            False,
        ),
        (
            {"text": "愿大家平安", "author": "甲", "published_at": "2025-03-01"},
            {"text": "愿大家平安", "author": "乙", "published_at": "2025-03-02"},
            False,
        ),
    ],
)
def test_what_is_recognised_as_the_same_report(api, corpus, load, stored, row, is_same):
    api.add(corpus, [stored | {"id": "1"}])
    assert load(json.dumps([row | {"id": "1"}]), "in.json") == ((0, 1) if is_same else (1, 0))


def test_comments_find_a_post_that_had_to_take_another_id(api, corpus, load):
    def parent_text(comment_id):
        parent_id = api.read(f"{corpus}/documents/{comment_id}")["comment_of"]
        return api.read(f"{corpus}/documents/{parent_id}")["text"]

    comments = "comment_id,post_id,content\nk1,1,支持死刑！\n"
    load(numbered(["a0"]))
    load(numbered(["b0"]))
    load(comments)
    load(f"id,text,comment_of\nk2,愿平安,1\n1,{report('c0')['text']},\n")
    assert load(comments) == (0, 0)
    assert [parent_text("k1"), parent_text("k2")] == [report(each)["text"] for each in ("b0", "c0")]


@pytest.mark.parametrize("name", STORED_BY_0_1_0)
def test_a_file_that_0_1_0_imported_adds_nothing_and_keeps_its_ids(api, corpus, load, name):
    content, stored = STORED_BY_0_1_0[name]["content"], STORED_BY_0_1_0[name]["documents"]
    content = content or (CRAWLS / name).read_text("utf-8")
    api.add(corpus, stored)
    assert [load(content, name), load(content, name)] == [(0, len(stored)), (0, 0)]
    assert [each["id"] for each in api.read_all(f"{corpus}/documents")] == [d["id"] for d in stored]


def test_a_likeness_counts_for_less_where_the_ids_stand_for_other_reports(load):
    load(numbered(ids("a", 5)))
    quoting = f"{report('a0')['text']} {report('x0')['text']}"
    assert load(numbered(ids("b", 5), b0=quoting, b1=report("a1")["text"] + " too")) == (4, 1)


@pytest.mark.parametrize(("kept", "new"), [(slice(10, None), []), (slice(1200, None), ["b0"])])
def test_reports_are_known_again_whichever_numbers_they_had(load, kept, new):
    load(numbered(ids("a", 1300)))
    assert load(numbered(new + ids("a", 1300)[kept][:20]))[0] == len(new)


def test_a_rewritten_post_replaces_the_one_with_its_platforms_id(load):
    def posts(*document_ids):
        rows = (f"{5 * 10**15 + n},{report(each)['text']}\n" for n, each in enumerate(document_ids))
        return "id,text\n" + "".join(rows)

    load(posts("a0", "a1", "a2"))
    assert [load(posts("a0", "a1", "x0")), load(posts("b0", "b1", "b2"))] == [(0, 1), (3, 0)]


def test_numbered_comments_stay_apart_from_numbered_posts_and_from_each_other(api, corpus, load):
    load(numbered(ids("a", 3)))
    header = "comment_id,post_id,content\n"
    assert load(f"{header}1,1,支持死刑！\n2,2,支持死刑！\n") == (2, 0)
    assert load(f"{header}3,1,愿逝者安息\n7,2,愿逝者安息\n") == (2, 0)
    assert load(f"{header}7,3,愿逝者安息\n") == (1, 0)
    comments = api.read_all(f"{corpus}/documents", kind="comment")
    assert [each["comment_of"] for each in comments] == ["1", "2", "1", "2", "3"]


def test_a_stored_report_becomes_a_comment_only_once_its_post_is_there(api, corpus, load):
    api.add(corpus, [{"id": "c1", "text": "支持死刑！"}])
    parents = []
    for _ in range(2):
        load("comment_id,note_id,content\nc1,a0,支持死刑！\n")
        parents.append(api.read(f"{corpus}/documents/c1")["comment_of"])
        api.add(corpus, [report("a0")])
    assert parents == [None, "a0"]
