import csv
import io
import json
from urllib.parse import quote

import pytest
from python_calamine import CalamineWorkbook

from casetrace.files.exports import stream_export
from casetrace.runs.exporting import export_run
from tests.support.reports import reports
from tests.support.service import counts, name_in, problem

CORPUS = "/v1/corpora/导出测试"
AWKWARD = {"id": "5086630000000001", "text": "=1+1\n“引号”,😀", "metadata": {"赞": [1, None]}}

pytestmark = pytest.mark.one_database


@pytest.fixture(scope="module")
def run(shared_site, api):
    """Longer than a page of the export's queries, and than a chunk of its bytes."""
    padding = {"metadata": {"page": "<p>" * 500}}
    copies = [r | padding | {"id": f"{r['id']}-{n}"} for n in range(20) for r in reports()]
    api.post("/v1/corpora", json={"name": name_in(CORPUS)})
    api.add(CORPUS, [*copies, AWKWARD])
    yield shared_site.train(CORPUS)
    api.delete(CORPUS)


def download(api, run, file_format):
    response = api.get(f"{run}/export", params={"format": file_format})
    assert response.status_code == 200, response.text
    name = f"导出测试-{name_in(run)[:8]}.{file_format}"
    assert response.headers["content-disposition"].endswith(f"filename*=UTF-8''{quote(name)}")
    return response.content


def test_json_lines_have_every_document_once_with_its_cluster(api, run):
    rows = [json.loads(line) for line in download(api, run, "jsonl").splitlines()]
    names = {cluster["cluster"]: cluster["name"] for cluster in api.read_all(f"{run}/clusters")}
    assert [(r["id"], r["cluster"], r["cluster_name"], r["confidence"]) for r in rows] == [
        (a["document_id"], a["cluster"], names.get(a["cluster"]), a["confidence"])
        for a in api.read_all(f"{run}/assignments")
    ]
    assert rows[0]["published_at"] == "2025-03-01T20:00:00+08:00"


def test_csv_is_the_default_and_is_safe_in_excel(api, run):
    response = api.get(f"{run}/export")
    assert response.headers["content-type"] == "text/csv; charset=utf-8"
    assert response.content == download(api, run, "csv")
    assert response.content.startswith(b"\xef\xbb\xbfid,cluster,")
    *_, last = csv.DictReader(io.StringIO(response.text, newline=""))
    assert last["text"] == "'" + AWKWARD["text"]


def test_a_workbook_lists_the_clusters_and_imports_again_with_no_change(api, run):
    content = download(api, run, "xlsx")
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_name("Clusters")
    assert [row[:5] for row in sheet.to_python()[1:]] == [
        [
            *(cluster["cluster"], cluster["size"], cluster["name"], ", ".join(cluster["keywords"])),
            ", ".join(element["text"] for element in cluster["elements"]),
        ]
        for cluster in api.read_all(f"{run}/clusters")
    ]
    assert counts(api.import_file(CORPUS, content, "a.xlsx", sheet="2")) == (0, 0, 301, 0)


def test_a_download_holds_no_connection_while_its_client_is_away(shared_site, run):
    database = shared_site.database()
    _, export = export_run(database, name_in(run))
    chunks = stream_export(export, "jsonl")
    assert next(chunks)
    assert database.engine.pool.checkedout() == 0


def test_only_a_run_with_a_result_is_exported(api, run):
    assert "format" in problem(api.get(f"{run}/export?format=pdf"), 422, "invalid_request")
    problem(api.get("/v1/runs/nothing/export"), 404, "run_not_found")
    cancelled = api.start_run(CORPUS)
    api.post(f"{cancelled}/cancel")
    problem(api.get(f"{cancelled}/export"), 409, "run_not_succeeded")
