from pydantic import Field, field_validator

from casetrace.core.schemas import Input, Name, Output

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


class KeyRead(Output):
    name: str | None = Field(description="Null on a service that needs no key.")
    read_only: bool
    corpora: list[str] | None = Field(description="Those that it reaches. Null for all.")
