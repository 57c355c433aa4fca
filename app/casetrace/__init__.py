"""The casetrace service: a REST API, its worker and its command line."""

import gc
from importlib.metadata import version

__version__ = version("casetrace")

# Importing libraries and loading rows make many objects and few cycles. At Python's default of 700,
# the collector walks them again and again.
gc.set_threshold(50_000)
