"""A server's copy of the keys, so that most requests need no query to be let in."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from anyio import to_thread
from sqlalchemy.orm import Session

from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.keys.schemas import SETTING_KEY_NAME
from casetrace.keys.service import digest_of, list_keys
from casetrace.keys.tables import ApiKey
from casetrace.web.guards import Grant

_FRESH_SECONDS = 0.5


@dataclass(frozen=True)
class KnownKeys:
    has_had_key: bool
    by_digest: dict[str, Grant]  # a look-up's timing can tell of a digest, but not of a secret
    fresh_until: float

    def grant_of(self, secret: str) -> Grant | None:
        return self.by_digest.get(digest_of(secret))


class Keyring:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._database = database
        self._from_setting: dict[str, Grant] = {}
        if settings.api_key is not None:
            digest = digest_of(settings.api_key.get_secret_value())
            self._from_setting[digest] = Grant(SETTING_KEY_NAME)
        self.last_read = self._read()

    async def current(self) -> KnownKeys:
        """Raises the database's error if the copy is old and cannot be renewed."""
        if time.monotonic() >= self.last_read.fresh_until:
            self.last_read = await to_thread.run_sync(self._read)
        return self.last_read

    def setting_grant(self, secret: str) -> Grant | None:
        """Needs no database, so an operator can read /metrics while that is away."""
        return self._from_setting.get(digest_of(secret))

    def _read(self) -> KnownKeys:
        fresh_until = time.monotonic() + _FRESH_SECONDS
        with self._database.read() as session:
            keys = list_keys(session)
        in_force = {key.secret_digest: _grant(key) for key in keys if key.revoked_at is None}
        return KnownKeys(bool(keys or self._from_setting), in_force, fresh_until)


@contextmanager
def changing_keys(database: Database) -> Iterator[Session]:
    """A write transaction. Once it is left, no server trusts a copy from before it."""
    with database.write() as session:
        yield session
    time.sleep(_FRESH_SECONDS)


def _grant(key: ApiKey) -> Grant:
    return Grant(key.name, key.read_only, None if key.corpora is None else frozenset(key.corpora))
