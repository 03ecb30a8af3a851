"""Charts drawn on the server as SVG. Each also gives its figures as text, for those who cannot see it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from django import template
from django.template.loader import render_to_string

register = template.Library()

Series = Mapping[str, Sequence[float | None]]
MOST_LABELS = 6
GRID_LINES = 4


def _share(fraction: float) -> str:
    return f"{100 * fraction:.2f}%"


@dataclass(frozen=True)
class Plot:
    """Values of zero or more on a scale from zero, with one equal slot for each label.

    With `percent`, they run from 0 to 1.
    """

    labels: Sequence[str]
    series: Series
    percent: bool

    def values(self) -> list[float]:
        return [value for values in self.series.values() for value in values if value is not None]

    def ticks(self) -> list[float]:
        """Round values from zero to the top of the scale, whole ones if the data are counts."""
        if self.percent:
            return [line / GRID_LINES for line in range(GRID_LINES + 1)]
        highest = max(self.values(), default=0) or 1
        power = 10.0 ** math.floor(math.log10(highest / GRID_LINES))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor * GRID_LINES >= highest)
        if all(value == int(value) for value in self.values()):
            step = max(step, 1)
        return [line * step for line in range(math.ceil(highest / step) + 1)]

    def text(self, value: float | None) -> str:
        if value is None:
            return "—"
        # A half rounds up, as in the PDF.
        return f"{value + 1e-9:.0%}" if self.percent else f"{round(value, 3):,.12g}"

    def middle(self, slot: int) -> float:
        return (slot + 0.5) / len(self.labels)

    def points(self) -> Iterator[tuple[int, int, float, str]]:
        """Each value as its series' number, its slot, its height from 0 to 1, and its tooltip."""
        top = self.ticks()[-1]
        for number, (name, values) in enumerate(self.series.items()):
            for slot, (label, value) in enumerate(zip(self.labels, values, strict=True)):
                if value is not None:
                    yield number, slot, value / top, f"{label}, {name}: {self.text(value)}"

    def draw(self, title: str, **marks: object) -> str:
        ticks = self.ticks()
        labelled = range(0, len(self.labels), math.ceil(len(self.labels) / MOST_LABELS) or 1)
        rows = [
            (label, [self.text(values[slot]) for values in self.series.values()])
            for slot, label in enumerate(self.labels)
        ]
        frame = {
            "title": title,
            "ticks": [{"at": _share(1 - tick / ticks[-1]), "text": self.text(tick)} for tick in ticks],
            "labels": [{"at": _share(self.middle(slot)), "text": self.labels[slot]} for slot in labelled],
            "table": {"series": list(self.series), "rows": rows},
        }
        return render_to_string("components/chart.html", frame | marks)


@register.simple_tag
def bar_chart(title: str, labels: Sequence[str], series: Series) -> str:
    """Upright bars, one group for each label."""
    plot = Plot(labels, series, percent=False)
    width = min(0.7 / (len(labels) * len(series) or 1), 0.06)
    bars = [
        {
            "series": number,
            "x": _share(plot.middle(slot) + (number - len(series) / 2 + 0.05) * width),
            "y": _share(1 - height),
            "width": _share(0.9 * width),
            "height": _share(height),
            "text": text,
        }
        for number, slot, height, text in plot.points()
    ]
    return plot.draw(title, bars=bars)


@register.simple_tag
def line_chart(title: str, labels: Sequence[str], series: Series, percent: bool = False) -> str:
    """A line through each series, on which a value holds until the next one."""
    plot = Plot(labels, series, percent)
    dots = [
        {"series": number, "x": _share(plot.middle(slot)), "y": _share(1 - height), "text": text}
        for number, slot, height, text in plot.points()
    ]
    lines = []
    for start, end in pairwise(dots):
        if start["series"] == end["series"]:
            path = [start, start | {"x": end["x"]}, end]
            lines += [
                {"series": a["series"], "x1": a["x"], "y1": a["y"], "x2": b["x"], "y2": b["y"]}
                for a, b in pairwise(path)
            ]
    return plot.draw(title, dots=dots, lines=lines)


@register.simple_tag
def row_chart(title: str, labels: Sequence[str], series: Series, percent: bool = False) -> str:
    """Level bars with their figures beside them, for labels as long as a sentence."""
    plot = Plot(labels, series, percent)
    top = plot.ticks()[-1]
    groups = [
        (
            label,
            [(name, _share((row[slot] or 0) / top), plot.text(row[slot])) for name, row in series.items()],
        )
        for slot, label in enumerate(labels)
    ]
    return render_to_string("components/row_chart.html", {"title": title, "groups": groups})
