"""Lays out the chart of daily reports."""

import datetime as dt
import heapq
import math
from collections.abc import Sequence

from casetrace.briefings.pages.blocks import Chart, Column, Table
from casetrace.briefings.pages.wording import Wording
from casetrace.briefings.schemas import DayCount

_MOST_ROWS = 20
_LONGEST_BAR = 20


def daily_chart(
    days: Sequence[DayCount], say: Wording, marked_from: dt.date | None = None
) -> Chart:
    """Some day must have a report."""
    first, last = days[0].date, days[-1].date
    period = say.period(first, last)
    caption = say("chart.caption", period=period)
    rows, table_caption = days, caption
    if len(days) > _MOST_ROWS:
        rows = [day for day in days if day.count]
    if len(rows) > _MOST_ROWS:
        busiest = heapq.nlargest(_MOST_ROWS, days, key=lambda day: day.count)
        rows = sorted(busiest, key=lambda day: day.date)
        table_caption = say("chart.busiest", count=_MOST_ROWS, period=period)
    is_marked = marked_from is not None and marked_from > first
    return Chart(
        days=days,
        marked_from=marked_from or first,
        caption=say("chart.marked", caption=caption) if is_marked else caption,
        description=say("chart.description", caption=caption, peak=peak_sentence(days, say)),
        table=_bar_table(rows, say, "no_year" if first.year == last.year else "short"),
        table_caption=table_caption,
    )


def peak_sentence(days: Sequence[DayCount], say: Wording) -> str:
    peak = max(days, key=lambda day: day.count)
    return say("chart.peak", date=say.date(peak.date), count=peak.count)


def _bar_table(days: Sequence[DayCount], say: Wording, date_form: str) -> Table:
    most = max(_LONGEST_BAR, *(day.count for day in days))
    columns = [
        Column(say("column.date"), 25),
        Column(say("column.reports"), 15, numeric=True),
        Column(say("column.bar"), 60),
    ]
    rows = [
        [
            [say.date(day.date, date_form)],
            [str(day.count)],
            ["█" * math.ceil(_LONGEST_BAR * day.count / most)],
        ]
        for day in days
    ]
    return Table(columns, rows)
