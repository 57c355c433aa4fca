"""The console's files, as they are served and translated. No browser is needed."""

import re
from collections import Counter
from functools import cache

from casetrace.console import STATIC
from casetrace_models import METHODS
from tests.console.acts import on_sqlite

MODULES = [path for path in STATIC.rglob("*.js") if "vendor" not in path.parts]
PAIRS_BY_FILE = {
    path.name: re.findall(r'^  "(.+)": "(.+)",$', path.read_text("utf-8"), re.MULTILINE)
    for path in (STATIC / "zh").iterdir()
}
METHOD_TEXTS = dict(PAIRS_BY_FILE.pop("methods.js"))  # which `t` does not know
TRANSLATIONS = [pair for pairs in PAIRS_BY_FILE.values() for pair in pairs]
CHINESE = dict(TRANSLATIONS)


@on_sqlite
def test_the_page_and_its_files_come_with_a_strict_policy(api):
    page = api.get("/")
    assets = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert "console/main.js" in assets
    for response in [page, *(api.get(f"/{asset}") for asset in assets)]:
        assert response.status_code == 200, response.url
        policy = dict(
            part.split(" ", 1) for part in response.headers["content-security-policy"].split("; ")
        )
        assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
        assert set(policy.values()) == {"'none'", "'self'"}


@on_sqlite
def test_only_the_static_files_are_served(api):
    for path in ("/console/missing.js", "/console/core", "/console/%2e%2e/__init__.py"):
        assert api.get(path).status_code == 404


@cache
def imported_by(module):
    """Itself too, and what those import in turn, but not what is fetched later."""
    names = re.findall(r'^import [^"]*"(.+)";', module.read_text("utf-8"), re.MULTILINE)
    return {module}.union(*(imported_by((module.parent / name).resolve()) for name in names))


def test_the_page_preloads_exactly_the_modules_of_the_first_screen():
    page = (STATIC / "index.html").read_text("utf-8")
    preloaded = re.findall(r'rel="modulepreload" href="console/(.+?)"', page)
    needed = imported_by(STATIC / "main.js") | imported_by(STATIC / "today/today-screen.js")
    assert {STATIC / name for name in [*preloaded, "main.js"]} == needed


def test_each_reason_for_a_failed_delivery_is_one_that_the_service_gives():
    senders = [*STATIC.parents[1].glob("channels/*.py"), *STATIC.parents[1].glob("watches/*.py")]
    source = "".join(path.read_text("utf-8") for path in senders).replace("{status}", "500")
    script = (STATIC / "watches/delivery.js").read_text("utf-8")
    patterns = re.findall(r"^  \[/(.+?)/,", script, re.MULTILINE)
    assert patterns
    assert [pattern for pattern in patterns if not re.search(pattern, source)] == []


def test_every_text_has_its_chinese_and_no_other_is_kept():
    source = "".join(path.read_text("utf-8") for path in MODULES)
    used = set(re.findall(r'\bt\(\s*"([^"]+)"', source))
    assert used - CHINESE.keys() == set()
    assert CHINESE.keys() - used == set()


def test_every_text_of_the_methods_has_its_chinese_and_no_other_is_kept():
    texts = {method.description for method in METHODS.values()}
    for method in METHODS.values():
        for rules in method.params_schema()["properties"].values():
            texts |= {rules["description"], *rules.get("enum", ())}
    assert METHOD_TEXTS.keys() == texts


def test_no_text_is_translated_twice():
    times = Counter(english for english, _ in TRANSLATIONS)
    assert [english for english, count in times.items() if count > 1] == []


def test_a_translation_fills_in_the_same_values():
    for english, chinese in CHINESE.items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", chinese)), english


def test_each_vendored_library_has_its_licence():
    libraries = [path for path in (STATIC / "vendor").iterdir() if path.is_dir()]
    assert libraries
    assert all((library / "LICENSE").is_file() for library in libraries)
