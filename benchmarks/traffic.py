"""The requests of the load benchmark, over invented reports."""

import http.client
import itertools
import json
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any, NamedTuple

import httpx

CORPUS = "/v1/corpora/load"

_REPORTS_TO_A_CASE = 30
_REPORTS_TO_A_POST = 5
_FIRST_HAN, _HAN_USED = 0x4E00, 6000
_FIRST_DAY = datetime(2025, 1, 1, tzinfo=UTC)


class Call(NamedTuple):
    name: str
    path: str
    body: Any = None  # with one, it is a POST
    status: int = 200


class Answer(NamedTuple):
    name: str
    seconds: float
    error: str | None


class Traffic:
    def __init__(self, n_documents: int) -> None:
        self.case_ids: list[str] = []
        self._n_documents = n_documents
        self._new_numbers = itertools.count(n_documents)
        self._common_words = _words("common", 2000)
        n_cases = max(2, n_documents // _REPORTS_TO_A_CASE)
        self._case_words = [_words(f"case {number}", 30) for number in range(n_cases)]

    def report(self, number: int) -> dict[str, Any]:
        """About 250 characters: its case's words among common ones."""
        chance = Random(number)
        own = chance.choice(self._case_words)
        words = chance.sample(own, 20) * 2 + chance.choices(self._common_words, k=40)
        chance.shuffle(words)
        return {
            "id": f"r{number}",
            "title": "，".join(chance.sample(own, 5)),
            "text": "，".join(words),
            "source": f"source {chance.randrange(20)}",
            "published_at": (_FIRST_DAY + timedelta(days=30 * chance.random())).isoformat(),
        }

    def posts(self) -> Iterator[Call]:
        """A crawler's new reports."""
        while True:
            batch = [self.report(next(self._new_numbers)) for _ in range(_REPORTS_TO_A_POST)]
            yield Call("Posts", f"{CORPUS}/documents", {"documents": batch})

    def reads(self, seed: int) -> Iterator[Call]:
        """What a dashboard asks for."""
        chance = Random(seed)
        while True:
            case = f"/v1/cases/{chance.choice(self.case_ids)}"
            calls = [
                Call("corpus", CORPUS),
                Call("cases", f"{CORPUS}/cases?limit=20"),
                Call("case", case),
                Call("members", f"{case}/documents?limit=20"),
                Call("timeline", f"{case}/timeline"),
                Call("documents", f"{CORPUS}/documents?limit=20"),
                Call("document", f"{CORPUS}/documents/r{chance.randrange(self._n_documents)}"),
                Call("changes", f"{CORPUS}/changes?limit=20"),
            ]
            yield from chance.sample(calls, len(calls))

    def reads_and_posts(self, seed: int, post_share: float) -> Iterator[Call]:
        chance, reads, posts = Random(seed), self.reads(seed), self.posts()
        while True:
            yield next(posts if chance.random() < post_share else reads)

    def mixture(self, seed: int, count: int, deadline: float) -> Iterator[Call]:
        """Reads, refusals, and posts of known reports, so that the corpus does not grow."""
        chance, reads = Random(seed), self.reads(seed)
        for position in range(count):
            if time.monotonic() >= deadline:
                return
            if position % 50 == 0:
                batch = {"documents": [self.report(chance.randrange(self._n_documents))]}
                yield Call("Posts", f"{CORPUS}/{chance.choice(['documents', 'assign'])}", batch)
            elif position % 10 == 0:
                yield Call("refusal", f"/v1/runs/{chance.getrandbits(64)}", status=404)
            else:
                yield next(reads)


def send_all(
    server: httpx.URL, key: str, calls: Iterable[Call], pause: float, stop: threading.Event
) -> list[Answer]:
    """With http.client, as httpx would take much of the processor from the server."""
    headers = {"authorization": f"Bearer {key}", "content-type": "application/json"}
    answers = []
    with closing(http.client.HTTPConnection(server.host, server.port, timeout=40)) as connection:
        for call in calls:
            body = None if call.body is None else json.dumps(call.body).encode()
            started = time.perf_counter()
            try:
                connection.request("POST" if body else "GET", call.path, body, headers)
                response = connection.getresponse()
                response.read()
                is_good = response.status in (call.status, 307)  # a run may merge a case
                error = None if is_good else f"status {response.status}"
            except (OSError, http.client.HTTPException) as failure:
                connection.close()
                error = type(failure).__name__
            answers.append(Answer(call.name, time.perf_counter() - started, error))
            if stop.wait(pause):
                break
    return answers


def _words(seed: str, count: int) -> list[str]:
    chance = Random(seed)
    characters = [chr(_FIRST_HAN + chance.randrange(_HAN_USED)) for _ in range(2 * count)]
    return [first + second for first, second in zip(characters[::2], characters[1::2], strict=True)]
