"""Debian 12's Python 3.11.2 can loop for ever on a possessive group. Write an atomic one."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
POSSESSIVE_GROUP = re.compile(r"\((?!\)).*(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")


def strings_of(path):
    text = path.read_text("utf-8")
    if path.suffix == ".toml":
        return text.split()
    nodes = ast.walk(ast.parse(text))
    return [ast.unparse(node) for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr)]


@pytest.mark.parametrize(
    ("pattern", "is_found"),
    [("(?:ab)*+", True), ("(a|b){1,3}+", True), ("(?>(?:ab)*)", False), ("[ab]++", False)],
)
def test_the_search_finds_only_possessive_groups(pattern, is_found):
    assert bool(POSSESSIVE_GROUP.search(pattern)) == is_found


def test_no_pattern_has_a_possessive_group():
    sources = [
        path
        for folder in ("app/casetrace", "models/casetrace_models")
        for suffix in ("py", "toml")
        for path in (ROOT / folder).rglob(f"*.{suffix}")
    ]
    assert len(sources) > 100
    assert [s for path in sources for s in strings_of(path) if POSSESSIVE_GROUP.search(s)] == []
