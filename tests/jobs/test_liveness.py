"""When one worker takes another for dead."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import update

from casetrace.core.times import now
from casetrace.jobs import liveness
from casetrace.jobs.tables import Heartbeat


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(seconds=0, monotonic=lambda: clock.seconds)
    monkeypatch.setattr(liveness, "time", clock)
    return clock


def test_silence_counts_only_after_a_whole_timeout_in_which_others_could_have_beaten(
    site, database, clock
):
    timeout = 3600
    own = liveness.HeartbeatMonitor(
        site.settings(worker_timeout_seconds=timeout), database, "own", ["cpu"]
    )
    others = {"alive", "silent", "stopped"}
    with database.write() as session:
        for worker_id in others:
            liveness.record_beat(session, worker_id, ["cpu"])
        liveness.mark_dead(session, "stopped")
        silent = update(Heartbeat).filter_by(worker_id="silent")
        session.execute(silent.values(beat_at=now() - timedelta(seconds=2 * timeout)))

    def dead_after_beats(*pauses):
        for pause in pauses:
            clock.seconds += pause * timeout
            own.beat()
        return own.find_dead(others)

    assert dead_after_beats(0.25, 0.25, 0.25) == {"stopped"}
    assert dead_after_beats(2) == {"stopped"}  # the database was locked, for everyone
    assert dead_after_beats(0.25, 0.25, 0.25) == {"stopped"}
    assert dead_after_beats(0.25) == {"stopped", "silent"}
    assert dead_after_beats(0.25) == {"stopped", "silent"}  # also once their rows are gone
