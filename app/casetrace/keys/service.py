import hashlib
import secrets

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from casetrace.core.errors import Conflict, NotFound
from casetrace.core.times import now
from casetrace.keys.schemas import KeyCreate
from casetrace.keys.tables import ApiKey

_PREFIX = "ct_"  # so that people and secret scanners know one when they see it


def digest_of(secret: str) -> str:
    """A quick hash will do, as a secret has 256 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()


def create_key(session: Session, request: KeyCreate) -> str:
    """Returns the secret, which is stored nowhere."""
    secret = _PREFIX + secrets.token_hex(32)
    session.add(ApiKey(secret_digest=digest_of(secret), **request.model_dump()))
    try:
        session.flush()
    except IntegrityError:
        detail = f"A key named {request.name!r} exists, or was revoked. Choose another name."
        raise Conflict("key_exists", detail) from None
    return secret


def list_keys(session: Session) -> list[ApiKey]:
    """Oldest first, with the revoked ones."""
    return list(session.scalars(select(ApiKey).order_by(ApiKey.key)))


def revoke_key(session: Session, name: str) -> None:
    key = session.scalar(select(ApiKey).filter_by(name=name))
    if key is None:
        raise NotFound("key_not_found", f"No key is named {name!r}. See: casetrace keys list")
    key.revoked_at = key.revoked_at or now()
