"""The pages' fixed words, from `wording.toml`, with dates and numbers in the reader's language."""

import datetime as dt
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any
from zoneinfo import ZoneInfo

from babel.dates import format_date

from casetrace.briefings.schemas import Language


@cache
def _phrases() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Wording:
    language: Language
    timezone: str

    def __call__(self, key: str, **values: str | int) -> str:
        """The phrase at `group.name`. Of a singular and a plural, `count` chooses."""
        group, name = key.split(".")
        phrase: str | list[str] = _phrases()[group][name][self.language]
        if isinstance(phrase, list):
            phrase = phrase[values["count"] != 1]
        return phrase.format(**values)

    def join(self, separator: str, parts: Iterable[str]) -> str:
        return self(f"separator.{separator}").join(filter(None, parts))

    def local_date(self, moment: dt.datetime) -> dt.date:
        try:
            return moment.astimezone(ZoneInfo(self.timezone)).date()
        except OverflowError:  # on the calendar's first or last day
            return moment.date()

    def date(self, day: dt.date, form: str = "full") -> str:
        return format_date(day, self(f"date.{form}"), locale=self.language)

    def date_of(self, moment: dt.datetime | None, form: str = "full") -> str:
        return self.date(self.local_date(moment), form) if moment else ""

    def period(self, first: dt.date, last: dt.date) -> str:
        if first == last:
            return self.date(last)
        forms = ("first", "last") if first.year == last.year else ("full", "full")
        return self("date.period", first=self.date(first, forms[0]), last=self.date(last, forms[1]))

    def zone(self) -> str:
        name = _phrases()["zone"].get(self.timezone, {}).get(self.language)
        return self("scope.zone", zone=name or self("scope.other_zone", zone=self.timezone))
