"""Errors whose messages are fit to show to a user."""


class ClusteringError(ValueError):
    """The library cannot do what was asked."""


class ParameterError(ClusteringError):
    """A setting is unknown, of the wrong type or out of range."""


class DataError(ClusteringError):
    """The documents, or a saved model, cannot be used as asked."""
