"""Comments, which have no case or cluster of their own: they are where their parents are."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


def inherit(parent_of: Mapping[str, str], values: Mapping[str, T]) -> dict[str, T]:
    """For each comment in `parent_of`, the value of its first ancestor that is not in there.

    All are by id. One whose ancestor has no value, or whose chain is a circle, is left out.
    """
    ancestors: dict[str, str | None] = {}
    for start in parent_of:
        chain, document_id = [], start
        while document_id in parent_of and document_id not in ancestors:
            ancestors[document_id] = None  # which stays so in a circle
            chain.append(document_id)
            document_id = parent_of[document_id]
        ancestors.update(dict.fromkeys(chain, ancestors.get(document_id, document_id)))
    return {
        comment: values[ancestor]
        for comment, ancestor in ancestors.items()
        if ancestor is not None and ancestor in values
    }
