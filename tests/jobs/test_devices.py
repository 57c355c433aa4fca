import pytest

from casetrace.jobs import devices
from casetrace.jobs.liveness import mark_dead, record_beat
from tests.support.reports import reports
from tests.support.service import problem


def test_runs_for_a_gpu_wait_for_its_worker_and_hold_up_no_others(sqlite_site):
    api = sqlite_site.serve(worker_timeout_seconds=3600).api
    corpus = api.new_corpus(reports())
    with sqlite_site.database().write() as session:  # a worker that has one, and takes no run
        record_beat(session, "gpu-host", ["cpu", "cuda"])
    waiting = [api.start_run(corpus, device=device) for device in ("cuda", "auto")]
    api.train(corpus, device="cpu")
    assert [api.read(run)["status"] for run in waiting] == ["queued", "queued"]

    with sqlite_site.database().write() as session:
        mark_dead(session, "gpu-host")
    problem(
        api.post(f"{corpus}/runs", json={"method": "graph", "device": "cuda"}),
        422,
        "device_unavailable",
    )


@pytest.mark.parametrize(("visible", "expected"), [(None, ["0", "1"]), ("3, 1", ["3", "1"])])
def test_each_gpu_goes_to_one_worker_at_a_time(sqlite_site, monkeypatch, visible, expected):
    settings = sqlite_site.settings()
    settings.data_dir.mkdir()
    monkeypatch.setattr(devices, "_find_gpus", lambda: ["uuid-a", "uuid-b"])
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)

    with devices.claim_gpu(settings) as first:
        with devices.claim_gpu(settings) as second, devices.claim_gpu(settings) as third:
            assert [first, second, third] == [*expected, None]
        with devices.claim_gpu(settings) as successor:
            assert successor == second


def test_a_gpu_that_fails_an_operation_is_passed_over_and_logged(sqlite_site, monkeypatch, caplog):
    two_gpus = """
import torch, types
def ones(*shape, device, ones=torch.ones):
    if device == "cuda:0":
        raise RuntimeError("CUDA error: no kernel image is available\\nMore lines")
    return ones(*shape)
torch.ones, torch.cuda.device_count = ones, lambda: 2
torch.cuda.get_device_properties = lambda number: types.SimpleNamespace(uuid=number)
"""
    monkeypatch.setattr(devices, "_is_torch_without_cuda", lambda: False)
    monkeypatch.setattr(devices, "_PROBE", two_gpus + devices._PROBE)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "5,7")
    settings = sqlite_site.settings()
    settings.data_dir.mkdir()
    with devices.claim_gpu(settings) as claimed:
        assert claimed == "7"
    (message,) = caplog.messages
    assert message.startswith("GPU 5 cannot be used: CUDA error: no kernel image is available. ")
    assert "cu126" in message


def test_a_pytorch_without_cuda_is_not_probed_and_says_so_beside_a_driver(
    sqlite_site, monkeypatch, caplog
):
    monkeypatch.setattr(devices, "version", lambda name: "2.13.0+cpu")
    monkeypatch.setattr(devices.shutil, "which", lambda name: f"/usr/bin/{name}")
    monkeypatch.setattr(devices, "_PROBE", "raise SystemExit('probed')")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    settings = sqlite_site.settings()
    settings.data_dir.mkdir()
    with caplog.at_level("INFO", devices.logger.name), devices.claim_gpu(settings) as claimed:
        assert claimed is None
    assert "make run TORCH=cuda" in caplog.text
