"""The casetrace service: a REST API, its worker and its command line."""

from importlib.metadata import version

__version__ = version("casetrace")
