import io
import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.font_manager import fontManager
from PIL import Image

from cuckoo_triage.reporting import theme
from cuckoo_triage.reporting.printer.lettering import FONTS, fitted, width_of
from cuckoo_triage.reporting.printer.paper import lay_out, print_charts
from cuckoo_triage.reporting.printer.style import PrintStyle
from tests.core.reporting.printer.checks import faults, lettering

SMALL = PrintStyle(width="single")


def lines(*names):
    figure = theme.new_figure("Note", "Across", "Up")
    for index, name in enumerate(names):
        line = {"color": theme.colour(index)}
        figure.add_scatter(x=[0, 1, 2], y=[index, None, 3], mode="lines", name=theme.literal(name), line=line)
    return figure


def axes_of(figure, style=SMALL):
    return lay_out([figure], style).axes[0]


@pytest.mark.parametrize(
    ("style", "pixels", "mode"),
    [(PrintStyle("png", 300, "double"), 2161, "RGB"), (PrintStyle("tiff", 600, "single", True), 2102, "L")],
)
def test_a_raster_has_the_columns_width_and_states_its_resolution(style, pixels, mode):
    image = Image.open(io.BytesIO(print_charts([lines("a", "b")], style)))
    assert (image.format.lower(), image.width, image.mode) == (style.format, pixels, mode)
    assert image.info["dpi"] == pytest.approx((style.dpi, style.dpi), abs=0.01)


def test_vectors_hold_no_picture_and_a_pdf_embeds_truetype():
    svg, pdf = (print_charts([lines("a", "血糖")], PrintStyle(kind, width="single")) for kind in ("svg", "pdf"))
    assert b"<image" not in svg
    assert b"/Type3" not in pdf and b"/FontFile2" in pdf and b"DroidSansFallback" in pdf
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(89 / 25.4 * 72)


def test_chinese_prints_with_only_the_fonts_that_are_installed_with_the_product(monkeypatch):
    own = [font for font in fontManager.ttflist if Path(font.fname).is_relative_to(FONTS)]
    own += [font for font in fontManager.ttflist if Path(font.fname).is_relative_to(matplotlib.get_data_path())]
    monkeypatch.setattr(fontManager, "ttflist", own)
    fontManager._findfont_cached.cache_clear()
    with warnings.catch_warnings(action="error"):  # a missing glyph warns
        pictures = {print_charts([lines(name, "10⁹/L ≥ µ")], SMALL) for name in ("主动脉夹层，", "血糖鼾聲癥。")}
    assert len(pictures) == 2


def test_users_text_is_printed_literally():
    names = ["=1+1", "<b>", "$_a_$", "> 65", "血糖", "_hidden", "a<br>&amp;", "$"]
    assert set(names) <= {text.get_text() for text, _box in lettering(lay_out([lines(*names)], SMALL))}


def test_lines_keep_their_values_and_gaps_and_the_legend_its_ranks():
    figure = lines("first", "second")
    figure.data[1].legendrank = 1
    page = lay_out([figure], SMALL)
    np.testing.assert_array_equal(page.axes[0].lines[1].get_xydata(), [[0, 1], [1, np.nan], [2, 3]])
    assert [text.get_text() for text in page.legends[0].texts] == ["second", "first"]


def test_in_grey_series_that_differed_only_in_colour_differ_in_dash():
    drawn = axes_of(lines("a", "b", "c"), PrintStyle(greyscale=True)).lines
    assert len({str(line._unscaled_dash_pattern) for line in drawn}) == 3
    assert all(len(set(line.get_color()[:3])) == 1 for line in drawn)


@pytest.mark.parametrize(
    ("mode", "boxes"),
    [
        ("group", [(-0.4, 0, 0.4, 1), (0.6, 0, 0.4, 2), (0, 0, 0.4, 3), (1, 0, 0.4, 4)]),
        ("overlay", [(-0.4, 0, 0.8, 1), (0.6, 0, 0.8, 2), (-0.4, 0, 0.8, 3), (0.6, 0, 0.8, 4)]),
    ],
)
def test_bars_stand_where_plotly_puts_them(mode, boxes):
    axes = axes_of(go.Figure([go.Bar(x=["b", "a"], y=[1, 2]), go.Bar(x=["b", "a"], y=[3, 4])], {"barmode": mode}))
    np.testing.assert_allclose([bar.get_bbox().bounds for bar in axes.patches], boxes, atol=1e-12)
    assert [label.get_text() for label in axes.get_xticklabels()] == ["b", "a"]


def test_axes_follow_plotlys_conventions():
    figure = go.Figure(go.Scatter(x=[1, 100], y=[0.2, 0.4], error_y={"array": [0.1, 0.1], "arrayminus": [0.05, 0.2]}))
    figure.update_layout(xaxis={"type": "log", "range": [-1, 3]}, yaxis={"range": [1, 0], "tickformat": ".0%"})
    axes = axes_of(figure)
    assert (axes.get_xlim(), axes.get_ylim()) == ((0.1, 1000), (1, 0))
    assert [label.get_text() for label in axes.get_yticklabels()] == ["0%", "20%", "40%", "60%", "80%", "100%"]
    np.testing.assert_allclose(axes.containers[0][2][0].get_segments()[0], [[1, 0.15], [1, 0.3]])


def test_a_heat_maps_first_row_is_at_its_first_y():
    heat = go.Heatmap(
        z=[[0, 1], [2, 3]], text=[["a", "b"], ["c", "d"]], texttemplate="%{text}", colorscale=theme.SHADES
    )
    axes = axes_of(go.Figure(heat))
    assert {text.get_text(): text.xy for text in axes.texts} == {"a": (0, 0), "b": (1, 0), "c": (0, 1), "d": (1, 1)}
    assert axes.collections[0].get_array().tolist() == [[0, 1], [2, 3]]


@pytest.mark.parametrize(
    "figure",
    [
        go.Figure(go.Pie(values=[1])),
        go.Figure(go.Scatter(x=[1], y=[1], yaxis="y2")),
        go.Figure(go.Scatter(x=[1], y=[1], line_shape="spline")),
        go.Figure(go.Scatter(x=[1], y=[1], name="<b>bold</b>", showlegend=True)),
        go.Figure(layout={"annotations": [{"text": "with an arrow", "x": 0, "y": 0}]}),
        go.Figure(layout={"xaxis": {"tickformat": ".2s"}}),
    ],
)
def test_what_cannot_be_drawn_raises(figure):
    with pytest.raises(NotImplementedError):
        lay_out([figure], SMALL)


def test_long_labels_are_neither_clipped_nor_overlapping():
    labels = [f"{index} 急性主动脉夹层合并冠状动脉灌注不良 with a long name in English too" for index in range(9)]
    figure = theme.new_figure(labels[0] * 2, labels[1], labels[2])
    for label in labels[:3]:
        figure.add_bar(x=np.arange(9), y=np.arange(9), orientation="h", name=theme.wrapped(label))
    figure.update_layout(yaxis=theme.ticks(labels))
    assert faults(lay_out([figure], SMALL)) == []


@pytest.mark.parametrize(("columns", "side"), [(3, "bottom"), (5, "top"), (10, "bottom")])
def test_a_crowded_heat_map_stays_readable(columns, side):
    labels = theme.ticks([f"急性主动脉夹层（Stanford {index}型）合并灌注不良" for index in range(columns)])
    cells = {"z": np.eye(columns), "text": np.full((columns, columns), "1,234<br>100%"), "texttemplate": "%{text}"}
    figure = go.Figure(go.Heatmap(**cells, colorscale=theme.SHADES, showscale=False))
    assert faults(lay_out([figure.update_layout(xaxis=labels | {"side": side}, yaxis=labels)], SMALL)) == []


def test_panels_are_lettered():
    texts = [text.get_text() for text in lay_out([lines("a")] * 3, PrintStyle()).texts]
    assert texts == ["Note", "A", "B", "C"]


def test_users_who_print_at_once_get_what_they_would_alone():
    orders = [
        ([lines(f"用户 {user}", "b")], PrintStyle(kind, width="single")) for user, kind in enumerate(["png", "pdf"] * 2)
    ]
    alone = [print_charts(*order) for order in orders]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda order: print_charts(*order), orders)) == alone


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.text("aW 血，。（(1-\n", max_size=60), st.floats(20, 120))
def test_fitted_text_fits_and_loses_nothing(text, width):
    broken = fitted(text, 8, width)
    assert width_of(broken, 8) <= width
    assert "".join(broken.split()) == "".join(text.split())
