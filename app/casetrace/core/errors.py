"""Errors whose messages are fit to show to a user."""

from typing import ClassVar


class CasetraceError(Exception):
    """`code` is stable, for programs. `detail` says what is wrong, where, and what to do.

    `fields` are added to the answer.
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


class Busy(CasetraceError):
    status = 429


class Unavailable(CasetraceError):
    status = 503


class LimitExceeded(Invalid):
    def __init__(self, what: str, limit: int, setting: str) -> None:
        super().__init__(
            "limit_exceeded", f"{what}; the limit is {limit:,} (CASETRACE_{setting.upper()})."
        )


class SetupError(CasetraceError):
    """The process cannot start as it was set up."""

    def __init__(self, detail: str) -> None:
        super().__init__("bad_setup", detail)
