import re

from hypothesis import given
from hypothesis import strategies as st

from compliance.templatetags.charts import Plot, bar_chart, line_chart, row_chart

values = st.lists(st.none() | st.integers(0, 10**9) | st.floats(0.001, 1e6), max_size=12)


@given(values)
def test_every_mark_lies_inside_the_chart(row):
    labels, series = [str(n) for n in range(len(row))], {"a": row, "b": row[::-1]}
    for draw in (bar_chart, line_chart, row_chart):
        shares = re.findall(r'="(-?[\d.]+)%"', draw("Title", labels, series))
        assert all(0 <= float(share) <= 100 for share in shares)


def test_bars_are_as_tall_as_their_values_on_a_scale_from_zero():
    chart = bar_chart("Title", ["a", "b", "c"], {"n": [20, 5, None]})
    assert re.findall(r'<rect.* height="(.+?)"', chart) == ["100.00%", "25.00%"]


def test_counts_get_a_scale_of_whole_numbers():
    assert Plot(["a"], {"n": [2]}, percent=False).ticks() == [0, 1, 2]


def test_a_label_stays_text():
    for draw in (bar_chart, line_chart, row_chart):
        assert "<b>" not in draw("<b>", ["<b>"], {"<b>": [1], "other": [2]})
