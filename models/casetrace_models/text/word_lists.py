"""The word lists in the folder `lists`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def word_list(name: str) -> frozenset[str]:
    """The whitespace-separated words of `NAME.txt` or, for `FILE.KEY`, of a key in `FILE.toml`.

    A line that starts with # is a comment. In a word, `_` stands for a space.
    """
    file, _, key = name.partition(".")
    lines = (table(file)[key] if key else _read(f"{name}.txt")).splitlines()
    words = (word for line in lines if not line.startswith("#") for word in line.split())
    return frozenset(word.replace("_", " ") for word in words)


@cache
def characters(name: str) -> frozenset[str]:
    """Of a list that runs them together."""
    return frozenset("".join(word_list(name)))


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(_read(f"{name}.toml"))


def _read(file: str) -> str:
    return files(__package__).joinpath("lists", file).read_text(encoding="utf-8")
