"""Matchers that are cancelled, killed or deleted, or lose their data, on the shared server."""

import pytest

from tests.support.pairs import headlines, labelled_pairs
from tests.support.service import eventually, name_in, problem

pytestmark = pytest.mark.one_database


@pytest.fixture
def pair_set(api):
    pair_set = api.new_pair_set(labelled_pairs())
    yield pair_set
    api.delete(pair_set)


def test_a_name_is_free_again_after_a_cancel_a_failure_or_a_deletion(
    api, server, shared_site, pair_set
):
    matcher = api.start_matcher(pair_set)
    name, child = name_in(matcher), server.hold(shared_site.job_of(matcher))
    assert api.read(matcher, wait=0.2)["status"] == "running"
    assert "running" in problem(api.try_scoring(matcher, ("a", "b")), 409, "matcher_not_succeeded")
    for _ in range(2):
        assert api.post(f"{matcher}/cancel").json()["status"] == "cancelled"
    eventually(lambda: not child.is_running())

    assert api.start_matcher(pair_set, name=name) == matcher
    server.hold(shared_site.job_of(matcher)).kill()
    assert api.finish(matcher, "failed")["error"]["code"] == "crashed"

    api.start_matcher(pair_set, name=name, seed=7)
    body = api.read(matcher)
    assert (body["seed"], body["error"], body["metrics"]) == (7, None, None)
    child = server.hold(shared_site.job_of(matcher))
    assert api.delete(matcher).status_code == 204
    eventually(lambda: not child.is_running())
    problem(api.post(f"{matcher}/cancel"), 404, "matcher_not_found")


def test_deleting_its_source_fails_a_matcher_that_is_running_or_queued(
    api, server, shared_site, pair_set
):
    corpus = api.new_corpus(headlines())
    first_run, second_run = (
        shared_site.train(corpus, n_clusters=12, activate=False) for _ in range(2)
    )
    running = api.start_matcher(pair_set)
    child = server.hold(shared_site.job_of(running))
    matchers = {}
    for run, source in [(first_run, first_run), (second_run, corpus)]:
        api.post(f"{run}/activate")
        matchers[source] = api.start_matcher(corpus)
    matchers[pair_set] = running

    for source, matcher in matchers.items():
        assert api.read(matcher)["finished_at"] is None
        assert api.delete(source).status_code == 204
        error = api.finish(matcher, "failed")["error"]
        assert error["code"] == "source_deleted"
        assert name_in(source) in error["detail"]
    eventually(lambda: not child.is_running())
