from casetrace.jobs.heartbeats import beat, mark_dead
from tests.reports import reports
from tests.service import problem


def test_runs_for_a_gpu_wait_for_its_worker_and_hold_up_no_others(site):
    api = site.serve(worker_timeout_seconds=3600).api
    corpus = api.new_corpus(reports())
    with site.database().write() as session:  # a worker that says it has one, and takes no run
        beat(session, "gpu-host", ["cpu", "cuda"])
    waiting = [api.start_run(corpus, device=device) for device in ("cuda", "auto")]
    api.train(corpus, device="cpu")
    assert [api.read(run)["status"] for run in waiting] == ["queued", "queued"]

    with site.database().write() as session:
        mark_dead(session, "gpu-host")
    problem(
        api.post(f"{corpus}/runs", json={"method": "graph", "device": "cuda"}),
        422,
        "device_unavailable",
    )
