"""The backups and saved models of every release still open, and give what they gave then."""

import json
import tarfile
from collections import defaultdict
from operator import itemgetter
from pathlib import Path

import pytest
from sqlalchemy import select

from casetrace.cases.tables import StoredFeatures
from casetrace.corpora.tables import Corpus
from casetrace.workflows import backups
from casetrace_models import Features, Matcher, load
from tests.support.service import eventually

RELEASES = sorted(Path(__file__).with_name("fixtures").iterdir())

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def unpack(archive, folder):
    """Returns what the release made of these files."""
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    return json.loads((folder / "expected.json").read_text("utf-8"))


def fields_known_to(old, new):
    """A later version may add fields to an answer, and lead a day with a better report."""
    if isinstance(old, dict) and isinstance(new, dict):
        if old.get("count", 0) > 1 and new.get("leading_report"):
            new = new | {"leading_report": old["leading_report"]}
        return {key: fields_known_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(fields_known_to, old, new))
    return new


def stamps(site):
    """The versions of features that the corpora have, and that their documents have."""
    with site.database().read() as session:
        stored = session.scalars(select(StoredFeatures.stamp))
        versions = {stamp.partition(":")[0] for stamp in stored}
        return set(session.scalars(select(Corpus.features_version))), versions


def restore(release, backend, site):
    expected = unpack(release / f"{backend}.tar.xz", site.folder / "backup")
    backups.restore(site.settings(), site.folder / "backup")
    return expected


def test_a_restored_backup_answers_as_it_did_and_goes_on_working(release, backend, site):
    expected = restore(release, backend, site)
    # With no worker yet, which would describe the cases anew, and prune the feed by now.
    api = site.serve("--no-worker").api
    corpus = "/v1/corpora/demo"

    def status_with(key, method, path):
        api.headers["authorization"] = f"Bearer {expected['keys'][key]}"
        return api.request(method, path).status_code

    assert status_with("revoked", "GET", corpus) == 401
    assert status_with("viewer", "GET", corpus) == 200
    assert status_with("viewer", "DELETE", corpus) == 403
    assert status_with("viewer", "GET", "/v1/corpora/other") == 403
    assert status_with("admin", "GET", "/v1/corpora/other") == 404

    for path, old in expected["answers"].items():
        assert fields_known_to(old, api.read(path, limit=1000)) == old, path
    changes = api.read(f"{corpus}/changes", limit=1000)["items"]
    created = [change for change in changes if change["type"] == "case.created"]
    if release.name == "0.1.0":  # which stored neither field
        assert {(each["split_from"], each["new_incident"]) for each in created} == {(None, False)}
    assert created[0]["headline"]
    scores = expected["scores"]
    assert [item["score"] for item in api.score(scores["matcher"], *scores["pairs"])] == (
        pytest.approx([item["score"] for item in scores["items"]], abs=1e-4)
    )
    documents = expected["answers"][f"{corpus}/documents"]["items"]
    original = next(each for each in documents if each["assignment"] == "assigned")
    copy = {"id": "copy", "title": original["title"], "text": original["text"]}
    assigned = api.post(f"{corpus}/assign", json={"documents": [copy]}).json()
    assert assigned["items"][0]["case_id"] == original["case_id"]
    assert api.read(f"{corpus}/map")["points"]
    assert api.read(f"/v1/cases/{original['case_id']}/summary")["sentences"]
    assert api.read(f"{corpus}/briefing", days=366)["documents"]

    site.work(change_retention_days=36_500)
    api.finish(expected["queued_run"])
    eventually(lambda: stamps(site) == ({Features.VERSION}, {str(Features.VERSION)}))
    for path in (f"{corpus}/{part}" for part in ("documents", "corrections", "changes")):
        old = expected["answers"][path]
        assert fields_known_to(old, api.read(path, limit=1000)) == old, path
    kept = itemgetter("id", "name", "size")
    cases = expected["answers"][f"{corpus}/cases"]["items"]
    assert list(map(kept, api.read_all(f"{corpus}/cases"))) == list(map(kept, cases))
    assert api.read_all(f"{corpus}/cases", element="青荇河")
    eventually(lambda: all(case["latest_headline"] for case in api.read_all(f"{corpus}/cases")))

    assert api.add(corpus, [copy])["items"][0]["case_id"] == original["case_id"]
    assert api.post(f"{expected['older_run']}/activate").json()["active"]
    for correction in api.read_all(f"{corpus}/corrections"):
        assert api.delete(f"/v1/corrections/{correction['id']}").status_code == 204
    assert api.read_all(f"{corpus}/documents", assignment="pinned") == []


def test_restored_cases_take_arrivals_before_and_after_they_are_described_again(
    release, backend, site
):
    expected = restore(release, backend, site)
    api, corpus = site.serve("--no-worker").api, "/v1/corpora/demo"
    api.headers["authorization"] = f"Bearer {expected['keys']['admin']}"
    documents = expected["answers"][f"{corpus}/documents"]["items"]
    members = defaultdict(list)
    for each in sorted(documents, key=lambda each: -len(each["text"] or "")):
        if each["assignment"] == "assigned":
            members[each["case_id"]].append(each)
    stranger = {"title": "岚溪镇观光索道停摆", "text": "云栖谷索道突然停摆，游客被困半空。"}

    def check_excerpts(rank):
        """The opening of a report of each case. 0.1.0 merged look-alikes, so one may stay out."""
        originals = (reports[rank] for reports in members.values())
        excerpts = [
            {key: each[key] for key in ("title", "published_at")} | {"text": each["text"][:80]}
            for each in originals
        ]
        found = [item["case_id"] for item in api.add(corpus, [*excerpts, stranger])["items"]]
        assert found.pop() is None
        assert all(case in (own, None) for case, own in zip(found, members, strict=True))
        assert found.count(None) <= 1

    check_excerpts(0)
    if release.name == "0.1.0":  # which read texts in another way
        assert stamps(site)[0] != {Features.VERSION}
    site.work()
    eventually(lambda: stamps(site) == ({Features.VERSION}, {str(Features.VERSION)}))
    check_excerpts(1)


def test_saved_models_predict_as_they_did(release, tmp_path):
    expected = unpack(release / "models.tar.xz", tmp_path)
    predictions = {
        method: load(tmp_path / method).predict(expected["texts"]).tolist()
        for method in expected["predictions"]
    }
    assert predictions == expected["predictions"]
    scores = Matcher.load(tmp_path / "matcher").score(map(tuple, expected["pairs"]))
    assert scores.tolist() == pytest.approx(expected["scores"], abs=1e-4)


def test_a_model_that_is_saved_again_still_reads_as_it_did(release, tmp_path):
    expected = unpack(release / "models.tar.xz", tmp_path)
    load(tmp_path / "lda").save(tmp_path / "lda")
    Matcher.load(tmp_path / "matcher").save(tmp_path / "matcher")
    assert (
        load(tmp_path / "lda").predict(expected["texts"]).tolist() == expected["predictions"]["lda"]
    )
    scores = Matcher.load(tmp_path / "matcher").score(map(tuple, expected["pairs"]))
    assert scores.tolist() == pytest.approx(expected["scores"], abs=1e-4)
