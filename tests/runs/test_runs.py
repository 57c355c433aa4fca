"""The main job, from posted reports to named clusters, and which run becomes the active one."""

import pytest

import casetrace_models
from tests.support.reports import ids_of, reports
from tests.support.service import PATIENCE_SECONDS, problem


@pytest.fixture(scope="module")
def corpus(api):
    return api.new_corpus(reports())


@pytest.fixture(scope="module")
def run(api, corpus):
    response = api.post(f"{corpus}/runs", json={}, params={"wait": PATIENCE_SECONDS})
    assert (response.status_code, response.json()["status"]) == (202, "succeeded"), response.text
    return response.headers["location"]


def test_a_run_reports_how_it_went(api, corpus, run):
    body = api.read(run)
    assert (body["method"], body["preset"], body["error"]) == ("fusion", "default", None)
    assert (body["requested_device"], body["device"]) == ("auto", "cpu")
    assert (body["n_documents"], body["n_clusters"]) == (15, 3)
    assert body["progress"] == {"stage": "done", "fraction": 1}
    assert body["created_at"] < body["started_at"] < body["finished_at"]
    assert body["peak_memory_bytes"] > 2**26
    assert set() < body["loss_history"].keys() < body["stage_seconds"].keys()
    assert (
        body["params"].keys()
        == casetrace_models.METHODS["fusion"].params_schema()["properties"].keys()
    )
    assert api.read_all(f"{corpus}/runs") == [body]


def test_every_document_is_assigned_once(api, run):
    assignments = api.read_all(f"{run}/assignments", limit=4)
    assert [row["document_id"] for row in assignments] == [report["id"] for report in reports()]
    assert all(0 <= row["confidence"] <= 1 for row in assignments)
    fire = api.read_all(f"{run}/assignments", cluster=assignments[0]["cluster"], limit=2)
    assert {row["document_id"] for row in fire} == ids_of("fire")


def test_a_cluster_is_named_by_a_real_headline(api, run):
    clusters = api.read_all(f"{run}/clusters", limit=2)
    assert [cluster["cluster"] for cluster in clusters] == [0, 1, 2]
    fraud = clusters[api.clusters_by_id(run)["fraud-0"]]
    titles = {report["id"]: report["title"] for report in reports() if report["label"] == "fraud"}
    assert fraud["size"] == 5
    assert fraud["name"] in titles.values()
    assert "养老" in fraud["keywords"]
    assert {"text": "王某文", "type": "person", "count": 5, "aliases": []} in fraud["elements"]
    assert fraud["representatives"][0]["title"] == titles[fraud["representatives"][0]["id"]]
    assert fraud["first_published_at"] == "2025-03-01T12:00:00Z"
    assert fraud["last_published_at"] == "2025-03-05T12:00:00Z"


def test_topics_have_words(api, run):
    topics = api.read_all(f"{run}/topics", limit=3)
    assert [topic["topic"] for topic in topics] == list(range(len(topics)))
    assert topics[0]["words"]


def test_metrics_score_against_the_labels(api, run):
    metrics = api.read(f"{run}/metrics")
    assert 0 < metrics.pop("silhouette") <= 1
    perfect = dict.fromkeys(["acc", "nmi", "ari", "jaccard", "fmi", "bcubed"], 1)
    assert metrics == {"n_documents": 15, "n_clusters": 3, "n_alone": 0, "n_labelled": 15} | perfect


def test_the_saved_model_knows_the_clusters(api, shared_site, run):
    model = casetrace_models.load(shared_site.files_of(run) / "1" / "model")
    report = casetrace_models.Document(title=reports()[0]["title"], text=reports()[0]["text"])
    assert model.predict([report]).tolist() == [api.clusters_by_id(run)["fire-0"]]


def test_a_finished_run_cannot_be_cancelled(api, run):
    problem(api.post(f"{run}/cancel"), 409, "already_finished")


def test_a_retraining_is_activated_and_an_experiment_is_not(api, shared_site):
    corpus = api.new_corpus(reports())

    def active():
        return f"/v1/runs/{api.read(corpus)['active_run_id']}"

    first = shared_site.store_run(corpus)
    experiment = shared_site.store_run(corpus, n_clusters=2)  # while there is no active run yet
    shared_site.carry_out(first)
    shared_site.carry_out(experiment)
    assert api.read(experiment)["n_clusters"] == 2
    assert api.read(first)["active"]
    assert active() == first

    retraining = shared_site.train(corpus, seed=5, since="2025-03-02", until="2025-03-05")
    assert active() == retraining
    assert {name[-1] for name in api.clusters_by_id(retraining)} == {"1", "2", "3"}
    problem(api.delete(retraining), 409, "run_is_active")

    assert api.post(f"{experiment}/activate").json()["active"]
    assert active() == experiment
    assert api.delete(retraining).status_code == 204
    assert not shared_site.files_of(retraining).exists()
    listed = [f"/v1/runs/{run['id']}" for run in api.read_all(f"{corpus}/runs", limit=1)]
    assert listed == [experiment, first]


def test_activate_overrides_the_default(api, shared_site):
    corpus = api.new_corpus(reports())
    assert not api.read(api.train(corpus, activate=False))["active"]
    api.post(f"/v1/runs/{api.read_all(f'{corpus}/runs')[0]['id']}/activate")
    assert api.read(shared_site.train(corpus, granularity=0.4, activate=True))["active"]
