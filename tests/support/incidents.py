"""Invented incidents with as many reports as a test wants, and a view of a corpus's cases."""

import random
import uuid
from collections import Counter
from datetime import UTC, datetime

from sqlalchemy import select

from casetrace.corpora.service import get_corpus
from casetrace.documents.tables import Document
from casetrace.runs.tables import Assignment, Run
from tests.support.service import name_in


def _words(seed, count):
    chance = random.Random(seed)
    return [
        "".join(chance.choice("bdfgkmnprtvz") + chance.choice("aiou") for _ in range(4))
        for _ in range(count)
    ]


def report(document_id, like=None, **fields):
    """`a3` is a report of incident `a`, published on day 4. No two incidents share a word."""
    incident = like or document_id.rstrip("0123456789")
    number = int(document_id.removeprefix(document_id.rstrip("0123456789")))
    shared = random.Random(document_id).sample(_words(incident, 12), 10)
    own = _words(document_id + incident, 3)
    return {
        "id": document_id,
        "title": " ".join([*shared[:4], own[0]]),
        "text": " ".join([own[1], *shared, own[2]]),
        "published_at": f"2025-03-{number % 28 + 1:02}T12:00:00Z",
    } | fields


def ids(incident, *numbers):
    """`ids("a", 2, 5)` are `a2` to `a4`."""
    return [f"{incident}{number}" for number in range(*numbers)]


class Desk:
    """One corpus, as an analyst works on it."""

    def __init__(self, site, api, document_ids=(), **fields):
        self.site, self.api = site, api
        self.path = api.new_corpus([report(each) for each in document_ids], **fields)

    @classmethod
    def with_cases(cls, site, api, *clusters, **fields):
        desk = cls(site, api, [each for cluster in clusters for each in cluster], **fields)
        desk.first_run = desk.activate(desk.forge_run(*clusters))
        return desk

    def forge_run(self, *clusters, alone=(), since=None):
        """Store a finished run with these clusters. A real one takes seconds and obeys nobody."""
        cluster_of = {each: n for n, cluster in enumerate(clusters) for each in cluster}
        cluster_of |= dict.fromkeys(alone)
        with self.site.database().write() as session:
            corpus = get_corpus(session, name_in(self.path), lock=True)
            run = Run(
                id=uuid.uuid4().hex,
                corpus=corpus,
                status="succeeded",
                started_at=datetime.now(UTC),
                since=since and datetime.fromisoformat(since),
                **{"method": "graph", "preset": "default", "seed": 0, "granularity": 0.5},
                **{"requested_device": "auto", "requested_params": {}, "params": {}},
            )
            session.add(run)
            documents = session.scalars(select(Document).filter_by(corpus_key=corpus.key)).all()
            session.add_all(
                Assignment(
                    run_key=run.key,
                    document_key=document.key,
                    document_version=document.version,
                    cluster=cluster_of[document.id],
                    confidence=0.9,
                )
                for document in documents
                if document.id in cluster_of
            )
        return f"/v1/runs/{run.id}"

    def activate(self, run):
        self._send(200, f"{run}/activate", None)
        return run

    def post(self, *documents):
        """Documents or ids. Returns their cases."""
        documents = [report(each) if isinstance(each, str) else each for each in documents]
        return [item["case_id"] for item in self.api.add(self.path, documents)["items"]]

    def assign(self, *documents):
        return self._send(200, f"{self.path}/assign", {"documents": documents})["items"]

    def delete(self, *document_ids):
        for each in document_ids:
            assert self.api.delete(f"{self.path}/documents/{each}").status_code == 204

    def rename(self, case_id, name):
        return self._send(200, f"/v1/cases/{case_id}", {"name": name}, "PATCH")

    def merge(self, case_id, *others):
        return self._send(200, f"/v1/cases/{case_id}/merge", {"case_ids": others})

    def split(self, document_ids, **fields):
        return self._send(201, f"{self.path}/cases", {"document_ids": document_ids} | fields)["id"]

    def move(self, document_ids, case_id, **fields):
        body = {"document_ids": document_ids, "case_id": case_id} | fields
        return self._send(200, f"{self.path}/moves", body)

    def know(self, *keywords, name="Known", **fields):
        body = {"name": name, "keywords": keywords} | fields
        return self._send(201, f"{self.path}/cases", body)["id"]

    def watch(self, **fields):
        return self._send(201, f"{self.path}/watches", {"name": "Watch"} | fields)["id"]

    def alerts(self, **filters):
        return self.api.read(f"{self.path}/alerts", limit=1000, **filters)["items"]

    def undo(self, correction=None):
        """The latest, unless one is given."""
        correction = correction or self.corrections()[0]
        assert self.api.delete(f"/v1/corrections/{correction['id']}").status_code == 204

    def corrections(self):
        return self.api.read_all(f"{self.path}/corrections")

    def documents(self, **filters):
        found = self.api.read_all(f"{self.path}/documents", limit=1000, **filters)
        return {document["id"]: document for document in found}

    def homes(self):
        return {key: document["case_id"] for key, document in self.documents().items()}

    def case_of(self, document_id):
        return self.api.read(f"{self.path}/documents/{document_id}")["case_id"]

    def members(self, case_id):
        return list(self.documents(case_id=case_id))

    def case(self, case_id):
        """Of a merged one, only `merged_into` and `status`."""
        response = self.api.get(f"/v1/cases/{case_id}")
        assert response.status_code in (200, 307), response.text
        return response.json()

    def cursor(self):
        return self.api.read(f"{self.path}/changes", cursor="latest")["next_cursor"]

    def changes(self, cursor=""):
        page = self.api.read(f"{self.path}/changes", cursor=cursor, limit=1000)
        return page["items"] + (self.changes(page["next_cursor"]) if page["has_more"] else [])

    def check(self):
        """Sizes add up, every id resolves, and the feed rebuilds the state. Returns the homes."""
        documents = self.documents()
        homes = {key: each["case_id"] for key, each in documents.items() if each["case_id"]}
        cases = {case["id"]: case for case in self.api.read_all(f"{self.path}/cases")}
        reports = {key: home for key, home in homes.items() if not documents[key]["comment_of"]}
        sizes = Counter({key: case["size"] for key, case in cases.items()})
        assert sizes == Counter(reports.values())
        for key, case in cases.items():
            assert case["size"] + case["comment_count"] == list(homes.values()).count(key)
            dates = [documents[each]["published_at"] for each in reports if homes[each] == key]
            assert case["last_published_at"] == max(filter(None, dates), default=None)
            assert case["size"] or case["rule"]
            assert min(1, case["size"]) <= case["distinct_size"] <= case["size"]
        for document in documents.values():
            usual = "assigned" if document["case_id"] else "none"
            assert document["assignment"] in (usual, "pinned")
            if parent := document["comment_of"]:
                assert (document["case_id"], document["assignment"]) == (homes.get(parent), usual)

        replayed, statuses, names = replay(self.changes())
        assert replayed == homes
        assert {key for key, status in statuses.items() if status == "open"} == cases.keys()
        for key, status in statuses.items():
            case = cases.get(key) or self.case(key)
            assert case["status"] == status
            if status == "merged":
                assert statuses[case["merged_into"]] != "merged"
            elif names.get(key):
                assert case["name"] == names[key]
        return homes

    def _send(self, status, path, body, method="POST"):
        response = self.api.request(method, path, json=body)
        assert response.status_code == status, response.text
        return response.json()


def replay(changes):
    """Each document's case, and each case's status and given name, by the feed alone."""
    assert [change["seq"] for change in changes] == list(range(1, len(changes) + 1))
    homes, statuses, names = {}, {}, {}
    status_after = {"case.created": "open", "case.merged": "merged", "case.emptied": "empty"}
    for change in changes:
        kind, case_id = change["type"], change["case_id"]
        if kind == "document.assigned":
            assert statuses[case_id] == "open"
            assert homes.get(change["document_id"]) == change["previous_case_id"]
            homes[change["document_id"]] = case_id
        elif kind == "document.removed":
            assert homes.pop(change["document_id"]) == case_id
        elif kind == "case.renamed":
            names[case_id] = change["name"]
        elif kind in status_after:
            statuses[case_id] = status_after[kind]
    return homes, statuses, names
