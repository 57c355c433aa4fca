"""Which workers are alive, and what they can train on. DBOS keeps no track of either."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from casetrace.jobs.tables import Heartbeat
from casetrace.settings import Settings
from casetrace.tables import UtcDateTime


def beat(session: Session, worker_id: str, devices: list[str]) -> None:
    session.merge(Heartbeat(worker_id=worker_id, devices=devices, beat_at=_clock(session)))


def mark_dead(session: Session, worker_id: str) -> None:
    long_ago = datetime.fromtimestamp(0, UTC)
    session.execute(update(Heartbeat).filter_by(worker_id=worker_id).values(beat_at=long_ago))


def live_devices(session: Session, settings: Settings) -> set[str]:
    """Empty when no worker is alive."""
    live = select(Heartbeat.devices).where(Heartbeat.beat_at >= _cutoff(session, settings))
    return {device for devices in session.scalars(live) for device in devices}


def dead_workers(session: Session, settings: Settings) -> list[Heartbeat]:
    dead = select(Heartbeat).where(Heartbeat.beat_at < _cutoff(session, settings))
    return list(session.scalars(dead))


def forget(session: Session, last: Heartbeat) -> None:
    """Drop a worker from the list, unless it has beaten again since `last`."""
    session.execute(delete(Heartbeat).filter_by(worker_id=last.worker_id, beat_at=last.beat_at))


def _cutoff(session: Session, settings: Settings) -> datetime:
    return _clock(session) - timedelta(seconds=settings.worker_timeout_seconds)


def _clock(session: Session) -> datetime:
    """The database's time, since the clocks of two hosts may differ."""
    return session.execute(select(func.current_timestamp(type_=UtcDateTime))).scalar_one()
