"""Errors whose messages are fit to show to a user."""

from typing import Any, ClassVar, Protocol


class Coded(str):
    """An English message that also has its causes, from which a client can word it anew.

    Whatever prints, compares or stores it takes it for a plain string.
    """

    causes: list[dict[str, Any]]
    """Each is `{code, field, values}`. Only a request with several wrong fields has several."""


def coded(code: str, text: str, /, field: str | None = None, **values: Any) -> Coded:
    """`field` is the one to change, and `values` are the names and figures that `text` gives."""
    return with_causes(text, [{"code": code, "field": field, "values": values}])


def with_causes(text: str, causes: list[dict[str, Any]], /, **values: Any) -> Coded:
    """For a message that is made from others. Each of the causes gains the `values`."""
    message = Coded(text)
    message.causes = [cause | {"values": cause["values"] | values} for cause in causes]
    return message


def causes_of(text: object, within: str = "") -> list[dict[str, Any]]:
    """A plain string has none. `within` is the part of the request that holds their fields."""
    return [
        cause | {"field": ".".join(filter(None, (within, cause["field"]))) or None}
        for cause in (text.causes if isinstance(text, Coded) else ())
    ]


class _LibraryError(Protocol):
    code: str | None
    field: str | None
    values: dict[str, Any]


def from_library(error: _LibraryError, text: str | None = None) -> str:
    """The error's message, or `text` in its place, with the cause that the library gave it."""
    text = text or str(error)
    return coded(error.code, text, error.field, **error.values) if error.code else text


class CasetraceError(Exception):
    """`code` is stable, for programs. `detail` says what is wrong, where, and what to do.

    `fields` are added to the answer, and so are the causes of a `detail` that is `Coded`.
    """

    status: ClassVar[int] = 500

    def __init__(self, code: str, detail: str, **fields: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.fields = fields


class Unauthorized(CasetraceError):
    status = 401


class Forbidden(CasetraceError):
    status = 403


class NotFound(CasetraceError):
    status = 404


class TimedOut(CasetraceError):
    status = 408


class Conflict(CasetraceError):
    status = 409


class Gone(CasetraceError):
    status = 410


class TooLarge(CasetraceError):
    status = 413


class UnsupportedMediaType(CasetraceError):
    status = 415


class Invalid(CasetraceError):
    status = 422

    def within(self, part: str) -> "Invalid":
        """The same error, of a part of the request, such as `pairs[0]`."""
        detail = with_causes(f"{part}: {self.detail}", causes_of(self.detail, part))
        return Invalid(self.code, detail)


class Busy(CasetraceError):
    status = 429


class Unavailable(CasetraceError):
    status = 503


class LimitExceeded(Invalid):
    """Its cause is named after the setting."""

    def __init__(self, what: str, limit: int, setting: str, **values: Any) -> None:
        detail = f"{what}; the limit is {limit:,} (CASETRACE_{setting.upper()})."
        super().__init__("limit_exceeded", coded(setting, detail, limit=limit, **values))


def check_text_length(field: str, text: str, limit: int) -> None:
    if len(text) > limit:
        what = f"{field}: Has {len(text):,} characters"
        raise LimitExceeded(what, limit, "max_text_characters", field=field, found=len(text))


class SetupError(CasetraceError):
    """The process cannot start as it was set up."""

    def __init__(self, detail: str) -> None:
        super().__init__("bad_setup", detail)
