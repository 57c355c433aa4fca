from pydantic import field_validator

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
