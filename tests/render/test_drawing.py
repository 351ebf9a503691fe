"""Awkward charts: their text fits and says what it should, and their bytes depend on nothing else."""

import io
import warnings

import matplotlib
import numpy as np
import pytest
from PIL import Image
from render.readers import pixels
from render.text_boxes import clipped_or_overlapping, shown_texts

from regpipe.numerics.clouds import Axis, Box, Cloud, cloud, histogram
from regpipe.render.images import png, vector
from regpipe.report.charts import Bars, Boxes, Grid, Line, Matrix, Note, Panel, paged, single_row

QUESTIONS = [f"How strongly do you agree with the statement about your work and family, number {i}" for i in range(9)]


def normal(seed, count=50):
    return np.random.default_rng(seed).normal(size=count)


def scatter(x_label="x", y_label="y", scale=1.0, shift=0.0):
    return Panel([Cloud(normal(1) * scale + shift, normal(2) * scale + shift)], x_label, y_label)


def boxes(names):
    return Panel([Boxes([Box(name, (-2, -1, 0, 1, 2)) for name in names])], QUESTIONS[0], "y", x_names=names)


def legend(labels):
    return Grid([[Panel([Line([0, 1], [0, i], label=text) for i, text in enumerate(labels)])]], 1, 2.6)


def matrix(scale):
    values = [normal(seed) * scale for seed in range(7)]
    clouds = {(column, row): Cloud(values[column], values[row]) for row in range(7) for column in range(row)}
    return Matrix(QUESTIONS[:7], clouds, [Bars(*histogram(each)) for each in values])


def texts(chart):
    return [text for text, _ in shown_texts(chart)[0]]


AWKWARD = {
    "long labels": paged("a", [scatter(question, QUESTIONS[0]) for question in QUESTIONS[:4]])["a"],
    "one long word": single_row([scatter("W" * 90, "W" * 90), scatter()]),
    "magnitudes": paged("a", [scatter(scale=1e-12), scatter(scale=1e17), scatter(shift=-1.7e9), scatter(scale=3e4)])[
        "a"
    ],
    "long levels": single_row([boxes(QUESTIONS[:4]), boxes(QUESTIONS)]),
    "many levels": single_row([boxes([f"Country {i}" for i in range(100)])]),
    "long rows": Grid([[Panel([Cloud(np.arange(9), np.arange(9))], "x", y_names=QUESTIONS)]], 1, 2.04, 5.2),
    "long legend": legend(QUESTIONS),
    "notes at one point": single_row(
        [Panel([Line([0, 1], [0, 1]), *(Note(1, 1, text) for text in QUESTIONS[:3])])] * 2
    ),
    "matrix": matrix(1),
    "matrix of large numbers": matrix(4e4),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_no_text_is_clipped_or_overlaps_another(name):
    assert clipped_or_overlapping(AWKWARD[name]) == []


@pytest.mark.parametrize(("name", "count"), [("long labels", 4), ("long rows", 9), ("long legend", 9), ("matrix", 7)])
def test_texts_that_differ_only_at_the_end_are_told_apart(name, count):
    endings = {text[-1] for text in texts(AWKWARD[name]) if text.startswith("How")}
    assert endings >= {str(number) for number in range(count)}


def test_too_many_levels_are_numbered_from_one():
    numbers = [int(text) for text in texts(AWKWARD["many levels"]) if text.isdigit()]
    assert numbers[0] == 1
    assert 90 < max(numbers) <= 100


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (-1, 1, {"−1.0", "−0.5", "0", "0.5", "1.0"}),
        (0, 40_000, {"0", "10,000", "20,000", "30,000", "40,000"}),
        (2019, 2022, {"2019", "2020", "2021", "2022"}),
        (-2e-9, 2e-9, {"−2e−9", "−1e−9", "0", "1e−9", "2e−9"}),
        (1e100, 4e100, {"1e100", "2e100", "3e100", "4e100"}),
        (4, 4 + 1e-14, {"2", "3", "4", "5", "6"}),
    ],
)
def test_a_tick_is_the_whole_number_with_a_true_minus(low, high, labels):
    assert set(texts(single_row([Panel([Line([low, high], [0, 0])], y_names=[""])]))) == labels


def test_a_users_text_is_not_markup():
    labels = [r"$\nonsense{$", "_hidden"]
    assert set(labels) < set(texts(legend(labels)))


def test_a_character_that_the_usual_font_lacks_comes_from_another(monkeypatch):
    """STIX, which comes with matplotlib, stands in for an installed font."""
    stix = f"{matplotlib.get_data_path()}/fonts/ttf/STIXGeneral.ttf"
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: [stix])
    assert b"STIXGeneral" in vector(single_row([scatter("⦿")]), "pdf")
    with warnings.catch_warnings(action="error"):
        assert b"STIXGeneral" not in vector(single_row([scatter("性別")]), "pdf")


def test_a_density_is_darkest_where_the_cases_are():
    skewed = np.random.default_rng(0).exponential(size=(2, 50_000))
    shades = pixels(png(single_row([Panel([cloud(*map(Axis, skewed))])])))
    inside = shades[: -40 * 300 // 72, 25 * 300 // 72 :]
    rows, columns = np.nonzero(inside < 90)
    assert len(rows) > 500
    assert rows.min() > 0.6 * inside.shape[0]
    assert columns.max() < 0.4 * inside.shape[1]
    assert np.sum((inside > 180) & (inside < 200)) > len(rows)


def test_a_png_is_grey_and_of_its_charts_size():
    with Image.open(io.BytesIO(png(Grid([[scatter()]], 1, 0.6 + 0.16 * 7, 5.2)))) as image:
        assert (image.mode, image.size) == ("L", (1560, 516))
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_the_bytes_are_the_same_whatever_the_users_settings(monkeypatch):
    def files():
        chart = Grid([[boxes(["a", "b"]), *legend(["c", "d"]).rows[0]]], 2, 2.1)
        return [png(chart), vector(chart, "svg"), vector(chart, "pdf")]

    usual = files()
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")
    theirs = {"font.family": "serif", "text.usetex": True, "axes.grid": True, "figure.facecolor": "red"}
    theirs |= {"figure.constrained_layout.use": True, "savefig.bbox": "tight", "svg.fonttype": "none"}
    with matplotlib.rc_context(theirs):
        assert files() == usual
        assert matplotlib.rcParams["axes.grid"]
