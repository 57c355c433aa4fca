"""Errors whose messages are fit to show to a user."""

from typing import Any


class ClusteringError(ValueError):
    """The library cannot do what was asked.

    An error that a program may want to word anew has a `code`, the `field` (setting) to change,
    and the `values` that its message gives.
    """

    def __init__(
        self, *args: object, code: str | None = None, field: str | None = None, **values: Any
    ) -> None:
        super().__init__(*args)
        self.code, self.field, self.values = code, field, values


class ParameterError(ClusteringError):
    """A setting is unknown, of the wrong type or out of range."""


class DataError(ClusteringError):
    """The documents, or a saved model, cannot be used as asked."""
