from dataclasses import dataclass

from pydantic import field_validator

from casetrace.core.errors import Forbidden
from casetrace.core.schemas import Input, Name

SETTING_KEY_NAME = "CASETRACE_API_KEY"


class KeyCreate(Input):
    name: Name
    read_only: bool = False
    corpora: list[Name] | None = None

    @field_validator("name")
    @classmethod
    def _check_not_reserved(cls, name: str) -> str:
        if name == SETTING_KEY_NAME:
            raise ValueError("That is the name of the setting's key. Choose another")
        return name


@dataclass(frozen=True)
class Grant:
    """What a request may do."""

    key_name: str | None  # None on a service that has never had a key
    read_only: bool = False
    corpora: frozenset[str] | None = None  # None for everything

    def require_corpus(self, name: str | None) -> None:
        """None stands for whatever belongs to no corpus, such as a pair set."""
        if self.corpora is not None and name not in self.corpora:
            raise Forbidden(
                "corpus_not_allowed",
                f"Key {self.key_name!r} reaches only what belongs to these corpora: "
                f"{', '.join(sorted(self.corpora))}. Use another key.",
            )
