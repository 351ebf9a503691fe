from types import SimpleNamespace

import pytest

from regpipe.names import inert
from regpipe.report import numbers, phrases


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (numbers.fixed(0.125), "0.13"),
        (numbers.fixed(-2.675), "−2.68"),
        (numbers.fixed(-0.004), "0.00"),
        (numbers.fixed(1234.5), "1,234.50"),
        (numbers.fixed(float("nan")), "—"),
        (numbers.bounded(-0.456), "−.46"),
        (numbers.bounded(0.999), "1.00"),
        (numbers.p_value(0.00099), "&lt; .001"),
        (numbers.p_value(0.0215), ".022"),
        (numbers.p_value(0.9996), "&gt; .999"),
        (numbers.amount(-6.345e-8), "−6.35 × 10<sup>−8</sup>"),
        (numbers.scientific(9.996e11), "1.00 × 10<sup>12</sup>"),
        (numbers.exact(97.5), "97.5"),
        (phrases.f_test(1234.5, 3, 12000, 0.5).striptags(), "F(3, 12000) = 1234.50, p = .500"),
        (phrases.series(["a", "b", "c"]), "a, b, and c"),
        (phrases.series(["a, b", "c", "<d>"]), "a, b; c; and &lt;d&gt;"),
        (phrases.opening("sleep was"), "Sleep was"),
        (phrases.opening("pH"), "pH"),
    ],
)
def test_formats(text, expected):
    assert text == expected


@pytest.mark.parametrize(
    ("estimates", "expected"),
    [
        ([(1.5, 0.2), (2e-9, 1e-9)], "1.500"),
        ([(1.5, 0.2)], "1.50"),
        ([(1.5, 0.2), (0.004, 0.0008)], "1.5000"),
        ([(1.5, 0.2), (0.002, 0.3)], "1.500"),
    ],
)
def test_a_column_widens_before_a_slope_prints_as_zero(estimates, expected):
    style = numbers.style_for_estimates(SimpleNamespace(b=b, se=se) for b, se in estimates)
    assert style(1.5) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("=1+1", "'=1+1"), (" @a", "'@a"), ("+a", "'+a"), ("-2+3", "'-2+3"), ("-2.5", "-2.5"), ("a=b", "a=b")],
)
def test_formulas_are_made_inert_and_numbers_are_not(text, expected):
    assert inert(text) == expected
