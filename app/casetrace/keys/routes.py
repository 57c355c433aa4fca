from fastapi import APIRouter

from casetrace.keys.schemas import KeyRead
from casetrace.web.guards import ANY_CORPUS, RequestGrant, reads

router = APIRouter(tags=["keys"])


@router.get("/key", dependencies=reads(ANY_CORPUS))
async def get_key(grant: RequestGrant) -> KeyRead:
    """The key that this request came with, and what it may do."""
    corpora = None if grant.corpora is None else sorted(grant.corpora)
    return KeyRead(name=grant.key_name, read_only=grant.read_only, corpora=corpora)
