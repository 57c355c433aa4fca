"""Method `stcsmm`, whose `params.matcher` is a matcher's name."""

import pytest

from casetrace_models import load
from tests.support.pairs import headlines, labelled_pairs
from tests.support.service import eventually, name_in, problem

pytestmark = pytest.mark.one_database


@pytest.fixture
def corpus(api):
    corpus = api.new_corpus(headlines(n_cases=3))
    yield corpus
    api.delete(corpus)


def request_with(matcher):
    return {"method": "stcsmm", "n_clusters": 3, "params": {"matcher": matcher}}


def test_a_run_needs_the_name_of_a_trained_matcher(api, shared_site, trained_matcher, corpus):
    def post(request):
        return api.post(f"{corpus}/runs", json=request)

    for request in (request_with(""), request_with(7), request_with("") | {"params": {}}):
        assert "matcher" in problem(post(request), 422, "invalid_parameter")
    folder = shared_site.files_of(shared_site.job_of(trained_matcher)) / "1" / "model"
    for name in ("none", str(folder)):
        problem(post(request_with(name)), 404, "matcher_not_found")
    untrained = api.start_matcher(api.new_pair_set(labelled_pairs()))
    problem(post(request_with(name_in(untrained))), 409, "matcher_not_succeeded")
    api.delete(untrained)
    assert api.read_all(f"{corpus}/runs") == []


def test_a_queued_run_outlives_its_matcher_and_ignores_its_successor(
    api, server, shared_site, trained_matcher, spare_matcher, corpus
):
    name = name_in(spare_matcher)
    ahead = api.start_run(corpus)
    server.hold(ahead)
    run, cancelled = (api.start_run(corpus, **request_with(name)) for _ in range(2))
    assert api.read(run)["params"]["matcher"] == name
    api.delete(spare_matcher)
    shared_site.copy_matcher(trained_matcher, name)
    files = shared_site.files_of(shared_site.job_of(spare_matcher))
    next(files.rglob("*.safetensors")).write_bytes(b"damaged")
    doomed = api.start_run(corpus, **request_with(name))
    for unwanted in (cancelled, ahead):
        api.post(f"{unwanted}/cancel")

    assert api.finish(run)["params"]["matcher"] == name
    assert api.read(f"{run}/metrics")["bcubed"] > 0.9
    detail = api.finish(doomed, "failed")["error"]["detail"]
    assert name in detail
    assert str(shared_site.data_dir) not in detail

    eventually(lambda: not any(shared_site.files_of(each).exists() for each in (cancelled, doomed)))
    (attempt,) = shared_site.files_of(run).iterdir()  # the copy of the matcher has gone
    document = headlines()[0]
    predicted = load(attempt / "model").predict([document["title"]])
    assert predicted.tolist() == [api.clusters_by_id(run)[document["id"]]]
