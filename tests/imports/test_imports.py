"""Each import starts a process, so a test takes one file through several steps."""

import gzip
import json
import uuid
from unittest.mock import Mock

import pytest

from casetrace.corpora.service import get_corpus
from casetrace.imports import importing
from casetrace.imports.service import get_import, uploaded_file
from casetrace.imports.tables import Import
from casetrace.jobs.attempt import begin_attempt
from tests.support.service import PATIENCE_SECONDS, counts, eventually, name_in, problem

FEW_POSTS = "id,text\n1,仓库起火\n".encode()

pytestmark = pytest.mark.one_database


def crawled_file():
    """Several batches long. Post 0 was crawled again at the end, with more likes."""
    lines = ["舆情日报", "微博id,微博正文,发布时间,点赞数"]
    lines += [f"{n},第{n}条：仓库起火,2023年5月2日 14:30,1" for n in range(2100)]
    lines += [",,,", "2100,,3小时前,1", "2101,明火已扑灭,3小时前,1"]
    lines += ["0,第0条：仓库起火,2023年5月2日 14:30,99"]
    return "\r\n".join(lines).encode("gb18030")


def test_a_file_is_tried_then_imported_and_adds_nothing_the_second_time(api, shared_site):
    corpus = api.new_corpus([{"id": 5, "text": "第5条：仓库起"}], timezone="Asia/Tokyo")
    trial = api.start_import(corpus, crawled_file(), params={"dry_run": True})
    foreseen = api.finish(trial)["result"]
    assert api.read(corpus)["document_count"] == 1
    assert foreseen["column_names"] == ["微博id", "微博正文", "发布时间", "点赞数"]

    answer = api.upload(corpus, crawled_file(), "../微博.csv", params={"wait": PATIENCE_SECONDS})
    job = answer.json()
    assert (answer.status_code, answer.headers["location"]) == (202, f"/v1/imports/{job['id']}")
    assert (job["status"], job["progress"]) == ("succeeded", {"stage": "done", "fraction": 1})
    assert (job["corpus"], job["pair_set"], job["file_name"]) == (name_in(corpus), None, "微博.csv")
    result = job["result"]
    assert result == foreseen | {"preview": []}
    assert counts(result) == (2100, 1, 1, 3)
    assert result["encoding"] == "gb18030"
    assert result["columns"] == {
        **{"id": "微博id", "text": "微博正文", "published_at": "发布时间", "likes": "点赞数"}
    }
    assert [skipped["row"] for skipped in result["problems"]] == [1, 2103, 2104]
    assert ["3小时前" in warning for warning in result["warnings"]] == [True]
    assert api.read(corpus)["document_count"] == 2101
    assert api.read(f"{corpus}/documents/0")["metadata"] == {"点赞数": "99"}
    stored = api.read(f"{corpus}/documents/1")
    assert stored["published_at"] == "2023-05-02T05:30:00Z"
    assert foreseen["preview"][0].items() <= stored.items()

    assert counts(api.import_file(corpus, gzip.compress(crawled_file()))) == (0, 0, 2102, 3)
    listed = api.read_all(f"{corpus}/imports", limit=2)
    assert [item["dry_run"] for item in listed] == [False, False, True]
    assert listed[1] == job
    problem(api.post(f"{trial}/cancel"), 409, "already_finished")
    eventually(lambda: not shared_site.files_of(job["id"]).exists())

    api.delete(f"{corpus}/documents/1")
    assert api.read(trial)["result"]["preview"] == foreseen["preview"][1:]


def test_pairs_are_imported_from_a_file_with_no_header(api):
    pair = {"text_a": "怎么还款", "text_b": "如何还款", "label": 1, "split": "dev"}
    pair_set = api.new_pair_set([pair | {"label": 0}])
    content = ("怎么还款\t如何还款\t1\n" * 1200 + "怎么还款\t改密码\t也许\n").encode()
    foreseen = api.import_file(pair_set, content, "bq.tsv", split="dev", dry_run="true")
    assert (foreseen["preview"][0], api.read(pair_set)["pair_count"]) == (pair, 1)

    result = api.import_file(pair_set, content, "bq.tsv", split="dev")
    assert counts(result) == counts(foreseen) == (1199, 1, 0, 1)
    assert api.read(pair_set)["counts"]["dev"] == {"total": 1200, "label_0": 0, "label_1": 1200}
    assert [job["pair_set"] for job in api.read_all(f"{pair_set}/imports")] == [
        name_in(pair_set)
    ] * 2


def test_an_unclear_file_fails_with_its_columns_and_options_settle_it(api, shared_site):
    corpus = api.new_corpus()
    rows = [{"甲": "倉庫發生火災", "乙": "明火已被撲滅", "\ud800": 1}]
    content = json.dumps(rows[0]).encode("utf-16-le")
    unclear = api.start_import(corpus, content, "posts.jsonl", encoding="utf-16-le", sheet="")
    failed = api.finish(unclear, "failed")
    assert failed["error"]["code"] == "columns_not_found"
    assert "'甲', '乙'" in failed["error"]["detail"]
    assert counts(failed["result"]) == (0, 0, 0, 0)
    eventually(lambda: not shared_site.files_of(unclear).exists())

    options = {"encoding": "utf-16-le", "columns": '{"text": "乙", "title": 1}'}
    result = api.import_file(corpus, content, "posts.jsonl", **options)
    assert result["column_names"] == ["甲", "乙", "?"]
    [document] = api.read_all(f"{corpus}/documents")
    assert (document["title"], document["text"]) == ("倉庫發生火災", "明火已被撲滅")


def test_an_idempotency_key_holds_for_one_file_with_its_options(api, shared_site):
    corpus, key = api.new_corpus(), {"Idempotency-Key": "monday"}
    first = api.start_import(corpus, FEW_POSTS, headers=key)
    assert api.start_import(corpus, FEW_POSTS, headers=key) == first
    for changed in (
        api.upload(corpus, FEW_POSTS + b"2,more\n", headers=key),
        api.upload(corpus, FEW_POSTS, headers=key, dry_run="true"),
    ):
        problem(changed, 422, "idempotency_key_reused")
    assert len(api.read_all(f"{corpus}/imports")) == 1
    api.delete(corpus)
    eventually(lambda: not shared_site.uploads())


@pytest.mark.parametrize(
    ("fields", "code", "cause"),
    [
        ({"columns": "text=body"}, "invalid_columns", "JSON object"),
        ({"columns": '{"text": true}'}, "invalid_columns", "JSON object"),
        ({"columns": '{"text_a": 1}'}, "invalid_columns", "'text_a' is no field"),
        ({"encoding": "klingon"}, "invalid_request", "'klingon' is unknown"),
        ({"dry_run": "perhaps"}, "invalid_request", "dry_run"),
        ({"split": "dev"}, "invalid_request", "'split' is an unknown field"),
        ({"sheet": ["1", "2"]}, "invalid_request", "twice"),
        ({"sheet": "a\0"}, "invalid_request", "NUL"),
        ({"sheet": "表".encode("gbk")}, "invalid_request", "UTF-8"),
    ],
)
def test_bad_options_are_refused_at_once(api, shared_site, fields, code, cause):
    corpus = api.new_corpus()
    assert cause in problem(api.upload(corpus, FEW_POSTS, **fields), 422, code)
    assert api.read_all(f"{corpus}/imports") == []
    assert not list(shared_site.data_dir.glob("uploads/*"))


def test_a_request_that_is_no_whole_form_with_a_file_is_refused(api):
    imports = f"{api.new_corpus()}/imports"
    problem(api.post(imports, json={}), 415, "unsupported_media_type")
    for parts in ({"sheet": (None, "1")}, {"file": (None, "posts.csv")}):
        assert "file=@" in problem(api.post(imports, files=parts), 422, "invalid_request")
    whole = api.build_request("POST", imports, files={"file": ("posts.csv", FEW_POSTS)})
    for body in (whole.read()[:-45], b"id,text\r\n"):
        headers = {"content-type": whole.headers["content-type"]}
        refusal = api.post(imports, content=body, headers=headers)
        assert "multipart" in problem(refusal, 422, "invalid_request")
    assert api.read_all(imports) == []


def test_what_does_not_exist_is_named(api):
    problem(api.upload("/v1/corpora/nowhere", FEW_POSTS), 404, "corpus_not_found")
    problem(api.upload("/v1/pair-sets/nowhere", FEW_POSTS), 404, "pair_set_not_found")
    problem(api.get("/v1/imports/nothing", params={"wait": 60}), 404, "import_not_found")
    problem(api.post("/v1/imports/nothing/cancel"), 404, "import_not_found")
    refusal = api.upload(api.new_pair_set(), FEW_POSTS, split="exam")
    assert "split" in problem(refusal, 422, "invalid_request")


def test_a_dry_run_under_way_does_not_show_a_deleted_document_again(api, shared_site, monkeypatch):
    corpus = api.new_corpus([{"id": "1", "text": "仓库起火"}])
    settings, database = shared_site.settings(), shared_site.database()
    with database.write() as session:  # on no queue, so that no worker takes it
        job = Import(
            id=uuid.uuid4().hex,
            corpus=get_corpus(session, name_in(corpus)),
            **{"file_name": "posts.csv", "file_bytes": 0, "timezone": "UTC"},
            **{"dry_run": True, "options": {}},
        )
        session.add(job)
    uploaded_file(settings, job).parent.mkdir(parents=True)
    uploaded_file(settings, job).write_bytes(FEW_POSTS + "2,明火已扑灭\n".encode())

    def deleting_after_each_row(prepared):
        for rows in prepared:
            yield rows
            api.delete(f"{corpus}/documents/1")

    monkeypatch.setattr(importing, "_in_batches", deleting_after_each_row)
    monkeypatch.setattr(importing, "gc", Mock())
    importing.import_file(begin_attempt(settings, database, job.id))
    preview = api.read(f"/v1/imports/{job.id}")["result"]["preview"]
    assert [document["id"] for document in preview] == ["2"]
    api.delete(corpus)


def test_a_file_is_previewed_with_no_corpus_as_a_dry_run_would_show_it(api, shared_site):
    def preview(content, **fields):
        return api.post("/v1/imports/preview", files={"file": ("posts.csv", content)}, data=fields)

    dry_run = api.import_file(api.new_corpus(timezone="Asia/Tokyo"), crawled_file(), dry_run="true")
    assert preview(crawled_file(), timezone="Asia/Tokyo").json() == dry_run
    assert "a PDF document" in problem(preview(b"%PDF-1.7"), 422, "invalid_file")
    assert "timezone" in problem(preview(FEW_POSTS, timezone="Mars"), 422, "invalid_request")
    problem(preview(FEW_POSTS, columns='{"text": "body"}'), 422, "invalid_columns")
    assert not list(shared_site.data_dir.glob("uploads/*"))


def test_only_a_known_import_of_documents_is_taken_back(api, shared_site):
    problem(api.delete("/v1/imports/nothing/documents"), 404, "import_not_found")
    of_pairs = api.start_import(api.new_pair_set(), FEW_POSTS)
    assert "pair set" in problem(api.delete(f"{of_pairs}/documents"), 409, "cannot_take_back")

    corpus = api.new_corpus()
    under_way = api.start_import(corpus, crawled_file())
    purge = api.delete(f"{under_way}/documents", params={"wait": PATIENCE_SECONDS}).json()
    assert (purge["status"], api.read(corpus)["document_count"]) == ("succeeded", 0)

    with shared_site.database().write() as session:  # as the migration leaves an older one
        job = get_import(session, name_in(under_way))
        job.marks_documents, job.result = False, {"created": 1}
    assert "earlier version" in problem(
        api.delete(f"{under_way}/documents"), 409, "cannot_take_back"
    )
