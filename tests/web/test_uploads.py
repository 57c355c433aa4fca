"""Files that are too large, or that never arrive whole."""

import gzip
import http.client
from contextlib import closing, contextmanager

import pytest

from tests.support.service import Site, counts, eventually, problem

LIMIT = 200_000
FORM = {"content-type": "multipart/form-data; boundary=edge"}
OPENING = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'


@pytest.fixture(scope="module")
def strict_site(tmp_path_factory):
    with closing(Site(tmp_path_factory.mktemp("strict"))) as site:
        yield site


@pytest.fixture(scope="module")
def strict(strict_site):
    return strict_site.serve(max_upload_bytes=LIMIT, max_body_bytes=1000).api


@contextmanager
def half_an_upload(api, announced=LIMIT):
    path = f"{api.new_corpus()}/imports"
    with closing(http.client.HTTPConnection(api.base_url.host, api.base_url.port)) as connection:
        connection.request("POST", path, OPENING + b"fire", FORM | {"content-length": announced})
        yield connection


def test_a_file_has_its_own_limit_which_also_holds_once_unpacked(strict, strict_site):
    corpus = strict.new_corpus()
    fitting = (b"fire " * 19 + b"fire\n") * (LIMIT // 100)
    accepted = strict.start_import(corpus, fitting, "a.txt")
    packed = strict.start_import(corpus, gzip.compress(fitting + b"!"), "a.txt.gz")
    refusal = strict.upload(corpus, fitting + b"!", "a.txt")
    assert "CASETRACE_MAX_UPLOAD_BYTES" in problem(refusal, 413, "body_too_large")
    problem(strict.post(f"{corpus}/documents", content=fitting), 413, "body_too_large")

    assert counts(strict.finish(accepted)["result"]) == (1, 0, 1999, 0)
    error = strict.finish(packed, "failed")["error"]
    assert error["code"] == "limit_exceeded"
    assert "once unpacked" in error["detail"]
    eventually(lambda: not strict_site.uploads())


def test_a_body_of_unknown_length_is_stopped_at_the_limit(strict, strict_site):
    imports = f"{strict.new_corpus()}/imports"
    for opening in (OPENING, OPENING.replace(b'"file"', b'"columns"')):
        body = iter([opening, *[b"x" * LIMIT] * 2])
        problem(strict.post(imports, content=body, headers=FORM), 413, "body_too_large")
    assert not strict_site.uploads()


def test_too_long_a_body_is_refused_before_it_is_sent(strict):
    with half_an_upload(strict, announced=100 * LIMIT) as connection:
        assert connection.getresponse().status == 413


def test_an_upload_is_removed_when_its_client_leaves_or_its_server_dies(strict, strict_site):
    doomed = strict_site.serve("--no-worker")
    with half_an_upload(strict):
        living = eventually(strict_site.uploads)
        with half_an_upload(doomed.api):
            eventually(lambda: len(strict_site.uploads()) == 2)
            doomed.kill()
        strict_site.serve("--no-worker")
        assert strict_site.uploads() == living
    eventually(lambda: not strict_site.uploads())
