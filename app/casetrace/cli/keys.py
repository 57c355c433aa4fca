"""What `casetrace keys` does. No route manages keys, so a stolen one cannot make another."""

from pydantic import ValidationError
from rich.console import Console
from rich.table import Column, Table

from casetrace.core.errors import Invalid
from casetrace.core.schemas import describe_errors
from casetrace.core.settings import Settings
from casetrace.db.migration import open_migrated
from casetrace.keys import service
from casetrace.keys.keyring import changing_keys
from casetrace.keys.schemas import KeyCreate

_HEADINGS = ("Name", "Access", "Corpora", "Created", "Revoked")


def create(settings: Settings, name: str, corpora: list[str] | None, *, read_only: bool) -> str:
    try:
        request = KeyCreate(name=name, read_only=read_only, corpora=corpora or None)
    except ValidationError as error:
        raise Invalid("invalid_request", describe_errors(error.errors())) from None
    with changing_keys(open_migrated(settings)) as session:
        return service.create_key(session, request)


def revoke(settings: Settings, name: str) -> None:
    with changing_keys(open_migrated(settings)) as session:
        service.revoke_key(session, name)


def print_all(settings: Settings) -> None:
    table = Table(*(Column(heading, overflow="fold") for heading in _HEADINGS), box=None)
    with open_migrated(settings).read() as session:
        for key in service.list_keys(session):
            table.add_row(
                key.name,
                "read-only" if key.read_only else "read-write",
                "(all)" if key.corpora is None else ", ".join(key.corpora),
                f"{key.created_at:%Y-%m-%d}",
                f"{key.revoked_at:%Y-%m-%d}" if key.revoked_at else "",
            )
    Console().print(table)
