"""Draws daily reports as a bar chart. Labels are digits, as Pillow's own font has no Chinese."""

import datetime as dt
import io
import math
from collections.abc import Iterator
from itertools import count

from PIL import Image, ImageDraw, ImageFont

from casetrace.briefings.pages.blocks import Chart

WIDTH, HEIGHT = 1560, 460  # pixels, about ten to a millimetre

_TOP, _BOTTOM, _RIGHT = 44, HEIGHT - 52, WIDTH - 20
_FONT_SIZE = 26
_THINNEST_BAR, _WIDEST_BAR = 5, 90
_MONTH = 31  # days; a longer chart has fewer labels
_NOTABLE = 0.2  # of the peak: the least that a longer chart labels
_GAP = 24  # between labels
# In shades of grey, so that it prints as it looks.
_PAPER, _GRID, _EARLIER, _MARKED, _INK = 255, 225, 185, 75, 40


def draw_chart(chart: Chart) -> bytes:
    """A PNG. Its cost does not grow with the time between the first day and the last."""
    canvas = _Canvas(chart)
    canvas.draw_scale()
    canvas.draw_bars()
    canvas.draw_dates()
    file = io.BytesIO()
    canvas.image.save(file, "PNG")
    return file.getvalue()


class _Canvas:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self.image = Image.new("L", (WIDTH, HEIGHT), _PAPER)
        self.pen = ImageDraw.Draw(self.image)
        self.font = ImageFont.load_default(_FONT_SIZE)
        self.first, self.last = chart.days[0].date, chart.days[-1].date
        self.most = max(day.count for day in chart.days)
        self.step = next(step for step in _round_numbers() if 4 * step >= self.most)
        self.ceiling = self.step * math.ceil(self.most / self.step)
        self.left = self.font.getlength(str(self.ceiling)) + _GAP
        self.day_count = (self.last - self.first).days + 1
        self.day_width = (_RIGHT - self.left - 2 * _GAP) / self.day_count

    def draw_scale(self) -> None:
        for value in range(0, self.ceiling + 1, self.step):
            y = self._y(value)
            self.pen.line([(self.left, y), (_RIGHT, y)], _GRID if value else _INK, width=2)
            self._write(str(value), self.left - 12, y, "rm")

    def draw_bars(self) -> None:
        """Days are never averaged: where several fall on one spot, the highest shows."""
        highest = {}
        for day in sorted(self.chart.days, key=lambda day: day.count):
            if day.count:
                highest[round(self._x(day.date))] = day
        half = min(max(0.7 * self.day_width, _THINNEST_BAR), _WIDEST_BAR) / 2
        drawn: list[tuple[float, float]] = []  # the left and right of higher bars and their labels
        for x, day in sorted(highest.items(), key=lambda item: -item[1].count):
            top = min(self._y(day.count), _BOTTOM - 4)
            shade = _MARKED if day.date >= self.chart.marked_from else _EARLIER
            self.pen.rectangle([x - half, top, x + half, _BOTTOM - 1], shade)
            reach = self.font.getlength(str(day.count)) / 2 + 4
            is_notable = self.day_count <= _MONTH or day.count >= _NOTABLE * self.most
            if is_notable and all(x + reach < left or x - reach > right for left, right in drawn):
                self._write(str(day.count), x, top - 8, "ms")
                drawn.append((x - reach, x + reach))
            drawn.append((x - half, x + half))

    def draw_dates(self) -> None:
        """Counted back from the last day, which matters most."""
        label_width = self.font.getlength(self._label(self.last))
        every = math.ceil((label_width + _GAP) / self.day_width)
        if self.day_count > _MONTH:
            every = max(every, (self.day_count - 1) // 6)
        for offset in range(0, self.day_count, every):
            day = self.last - dt.timedelta(offset)
            x = self._x(day)
            self.pen.line([(x, _BOTTOM), (x, _BOTTOM + 8)], _INK, width=2)
            inside = min(max(x, label_width / 2 + 4), WIDTH - label_width / 2 - 4)
            self._write(self._label(day), inside, _BOTTOM + 16, "mt")

    def _label(self, day: dt.date) -> str:
        needs_year = self.first.year != self.last.year and self.day_count > _MONTH
        return day.isoformat() if needs_year else day.isoformat()[5:]

    def _x(self, day: dt.date) -> float:
        return self.left + _GAP + ((day - self.first).days + 0.5) * self.day_width

    def _y(self, value: int) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * value / self.ceiling

    def _write(self, text: str, x: float, y: float, anchor: str) -> None:
        self.pen.text((x, y), text, _INK, self.font, anchor)


def _round_numbers() -> Iterator[int]:
    return (digit * 10**power for power in count() for digit in (1, 2, 5))
