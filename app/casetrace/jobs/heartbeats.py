"""Which workers are alive, and what they can train on. DBOS keeps no track of either."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from casetrace.core.settings import Settings
from casetrace.db.tables import UtcDateTime
from casetrace.jobs.tables import Heartbeat

_SIGNED_OFF = datetime.fromtimestamp(0, UTC)


def beat(session: Session, worker_id: str, devices: list[str]) -> None:
    session.merge(Heartbeat(worker_id=worker_id, devices=devices, beat_at=_clock(session)))


def mark_dead(session: Session, worker_id: str) -> None:
    session.execute(update(Heartbeat).filter_by(worker_id=worker_id).values(beat_at=_SIGNED_OFF))


def live_devices(session: Session, settings: Settings) -> set[str]:
    """Empty when no worker is alive."""
    live = select(Heartbeat.devices).where(Heartbeat.beat_at >= _cutoff(session, settings))
    return {device for devices in session.scalars(live) for device in devices}


def live_workers(session: Session, settings: Settings) -> set[str]:
    live = select(Heartbeat.worker_id).where(Heartbeat.beat_at >= _cutoff(session, settings))
    return set(session.scalars(live))


def signed_off_workers(session: Session) -> set[str]:
    return set(session.scalars(select(Heartbeat.worker_id).filter_by(beat_at=_SIGNED_OFF)))


def forget_silent(session: Session, settings: Settings) -> None:
    """One that is alive after all is back with its next beat."""
    session.execute(delete(Heartbeat).where(Heartbeat.beat_at < _cutoff(session, settings)))


def _cutoff(session: Session, settings: Settings) -> datetime:
    return _clock(session) - timedelta(seconds=settings.worker_timeout_seconds)


def _clock(session: Session) -> datetime:
    """The database's time, since the clocks of two hosts may differ."""
    return session.execute(select(func.current_timestamp(type_=UtcDateTime))).scalar_one()
