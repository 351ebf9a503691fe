"""The published figures show the data, by their own axes, and stand under their own captions."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from render.expected_tables import label, vif_per_df
from render.pictures import Frame, Picture, scale
from render.readers import pixels, read_docx, read_html, read_pdf_figures
from render.showcase import OUTLIER, analysed_cases, design
from scipy import stats
from scipy.spatial import KDTree

FITS = {"main": "mood", "both/mood": "mood", "both/pay": "pay"}
DIAGNOSTICS = {
    "fitted": "Residuals and Observed Values Against Predicted Values",
    "predictors": "Residuals Against Each Predictor",
    "partial": "Partial Regression Plots",
    "spread": "Spread of the Residuals Against Predicted Values",
    "normality": "Normal Q–Q Plot and Histogram of the Residuals",
    "independence": "Residuals in Sequence",
    "collinearity": "Variance Inflation Factors",
    "influence": "Leverage, Residuals and Cook’s Distance",
}
CLUSTERED = DIAGNOSTICS | {"independence": "Residuals in Sequence and by Cluster"}
MATRIX = {"scatterplots": "Scatterplots and Distributions"}
CAPTIONS = {
    "main": DIAGNOSTICS
    | MATRIX
    | {"interaction-5": "Predicted Mood by Sleep and Stress", "curve-1": "Predicted Mood by Stress"},
    "both/mood": CLUSTERED | MATRIX | {"plane": "Predicted Mood by Sleep and Stress"},
    "both/pay": CLUSTERED | {"plane": "Predicted Pay by Sleep and Stress"},
}
CASES = analysed_cases()


@cache
def fit_of(model):
    return sm.OLS(CASES[FITS[model]], design(model, CASES)).fit()


def picture_of(published, model, name):
    return Picture(published.folder / "models" / model / "figures" / name)


def axes_of(picture, frame, x_label, y_label):
    assert (picture.x_label(frame), picture.y_label(frame)) == (x_label, y_label)
    return scale(picture.x_ticks(frame)), scale(picture.y_ticks(frame))


def assert_dots(picture, frame, x, y):
    """A dot at each of these pixels, and none elsewhere."""
    assert picture.share_inked(x, y) == 1
    distances, _ = KDTree(np.column_stack([x, y])).query(np.column_stack(picture.solid_areas(frame)))
    assert np.mean(distances > 10) < 0.02  # where lines cross


def assert_scatter(picture, frame, x, y):
    """Each of x and y is an axis's label and the values along it."""
    to_x, to_y = axes_of(picture, frame, x[0], y[0])
    assert_dots(picture, frame, to_x(x[1]), to_y(y[1]))
    return to_x, to_y


def assert_line(picture, x, y):
    assert picture.share_inked(x, y) > 0.8  # it may be dashed


def assert_boxes(picture, frame, groups):
    to_y = scale(picture.y_ticks(frame))
    x, y = picture.solid_areas(frame)
    width = (frame.right - frame.left) / len(groups)
    for position, values in enumerate(groups):
        middle = frame.left + (position + 0.5) * width
        low, lower, median, upper, high = to_y(np.quantile(values, [0, 0.25, 0.5, 0.75, 1]))
        box = y[abs(x - middle) < width / 2]
        assert (box.min(), box.max()) == approx((upper, lower), abs=6)
        assert picture.share_inked([middle] * 2, [low, high]) == 1
        assert picture.share_inked([middle] * 2, [low + 9, high - 9]) == 0
        assert picture.shades[round(median), round(middle) + 4] < 50


def assert_histogram(picture, frame, values, to_x):
    x, y = picture.solid_areas(frame)
    assert np.quantile(x, [0.25, 0.5, 0.75]) == approx(to_x(np.quantile(values, [0.25, 0.5, 0.75])), abs=18)
    assert np.sum(y == y.max()) > 2 * np.sum(y == y.min())  # it stands on its base


@pytest.mark.parametrize("read", [read_html, read_docx, read_pdf_figures])
def test_each_caption_has_its_own_picture(full, read):
    expected = [
        (caption, full.folder / f"models/{model}/figures/{name}.png")
        for model, captions in CAPTIONS.items()
        for name, caption in captions.items()
    ]
    assert {file for _, file in expected} == set(full.folder.rglob("models/**/*.png"))
    shown = [exhibit for exhibit in read(full.folder) if exhibit.picture is not None]
    assert [figure.label for figure in shown] == [f"Figure {number + 1}" for number in range(len(expected))]
    # Sorting keeps those with the same caption in the order of their models.
    shown.sort(key=lambda figure: figure.caption)
    expected.sort(key=lambda pair: pair[0])
    for figure, (caption, file) in zip(shown, expected, strict=True):
        assert figure.caption == caption
        assert np.array_equal(figure.picture, pixels(file.read_bytes())), (figure.label, file)


@pytest.mark.parametrize("model", FITS)
def test_fitted(full, model):
    picture = picture_of(full, model, "fitted")
    fit = fit_of(model)
    left, right = picture.frames
    predicted = ("Predicted value", fit.fittedvalues)
    assert_scatter(picture, left, predicted, ("Residual", fit.resid))
    to_x, to_y = assert_scatter(picture, right, predicted, ("Observed value", CASES[FITS[model]]))
    diagonal = np.linspace(*np.quantile(fit.fittedvalues, [0.05, 1]))
    assert_line(picture, to_x(diagonal), to_y(diagonal))


@pytest.mark.parametrize("model", FITS)
def test_spread(full, model):
    picture = picture_of(full, model, "spread")
    fit = fit_of(model)
    (frame,) = picture.frames
    spread = np.sqrt(abs(fit.resid / fit.resid.std()))
    assert_scatter(picture, frame, ("Predicted value", fit.fittedvalues), ("√|Std. residual|", spread))


@pytest.mark.parametrize("model", FITS)
def test_normality(full, model):
    picture = picture_of(full, model, "normality")
    left, right = picture.frames
    standardized = np.sort(stats.zscore(fit_of(model).resid, ddof=1))
    quantiles = stats.norm.ppf(stats.mstats.plotting_positions(standardized, 3 / 8, 3 / 8))
    assert_scatter(picture, left, ("Normal quantile", quantiles), ("Standardized residual", standardized))
    to_x, to_y = axes_of(picture, right, "Standardized residual", "Density")
    assert_histogram(picture, right, standardized, to_x)
    z = np.linspace(-3, 3)
    assert_line(picture, to_x(z), to_y(stats.norm.pdf(z)))


@pytest.mark.parametrize("model", FITS)
def test_predictors(full, model):
    picture = picture_of(full, model, "predictors")
    residuals = fit_of(model).resid
    names = ["sleep", "stress", "Trait", "site"] if model == "main" else ["sleep", "stress"]
    for name, frame in zip(names, picture.frames, strict=True):
        if name == "site":
            assert (picture.x_label(frame), picture.y_label(frame)) == ("Site", "Residual")
            assert_boxes(picture, frame, [residuals[CASES.site == level] for level in picture.x_ticks(frame).values()])
        else:
            assert_scatter(picture, frame, (label(name), CASES[name]), ("Residual", residuals))


@pytest.mark.parametrize("model", FITS)
def test_partial(full, model):
    picture = picture_of(full, model, "partial")
    columns = design(model, CASES)
    names = [name for name in columns if name != "Intercept" and "[" not in name]
    for name, frame in zip(names, picture.frames, strict=True):
        others = columns.drop(columns=name)
        x = sm.OLS(columns[name], others).fit().resid
        y = sm.OLS(CASES[FITS[model]], others).fit().resid
        to_x, to_y = assert_scatter(picture, frame, (label(name), x), (label(FITS[model]), y))
        along = np.linspace(x.min(), x.max())
        assert_line(picture, to_x(along), to_y(fit_of(model).params[name] * along))


@pytest.mark.parametrize("model", FITS)
def test_independence(full, model):
    picture = picture_of(full, model, "independence")
    residuals = fit_of(model).resid
    assert_scatter(picture, picture.frames[0], ("Position in the file", CASES.index + 1), ("Residual", residuals))
    if model != "main":
        frame = picture.frames[1]
        assert (picture.x_label(frame), picture.y_label(frame)) == ("Cluster", "Residual")
        assert_boxes(picture, frame, sorted((values for _, values in residuals.groupby(CASES.school)), key=np.median))


@pytest.mark.parametrize("model", FITS)
def test_collinearity(full, model):
    picture = picture_of(full, model, "collinearity")
    (frame,) = picture.frames
    terms = full.models[model.replace("/", ".")]["enter"]["terms"]
    vifs = {label(name): vif_per_df(term) for name, term in terms.items()}
    rows = picture.y_ticks(frame)
    assert picture.x_label(frame) == "Variance inflation factor"
    assert sorted(rows.values()) == sorted(vifs)
    shown = [vifs[name] for name in rows.values()]
    assert shown == approx(sorted(shown))
    assert_dots(picture, frame, scale(picture.x_ticks(frame))(shown), list(rows))


@pytest.mark.parametrize("model", FITS)
def test_influence(full, model):
    picture = picture_of(full, model, "influence")
    influence = fit_of(model).get_influence()
    cooks = influence.cooks_distance[0]
    panels = [
        (("Leverage", influence.hat_matrix_diag), ("Studentized residual", influence.resid_studentized_external)),
        (("Row in the data file", CASES.row.to_numpy()), ("Cook’s distance", cooks)),
    ]
    largest = np.argsort(-cooks)[:3]
    if model == "main":
        assert CASES.who[largest[0]] == OUTLIER
    for frame, (x, y) in zip(picture.frames, panels, strict=True):
        to_x, to_y = assert_scatter(picture, frame, x, y)
        names = {word.text: word for word in picture.words_inside(frame)}
        assert set(names) == set(CASES.who[largest])
        for case in largest:
            name = names[CASES.who[case]]
            assert (name.x, name.y) == approx((to_x(x[1][case]), to_y(y[1][case])), abs=80)


@pytest.mark.parametrize("model", ["main", "both/mood"])
def test_scatterplots(full, model):
    picture = picture_of(full, model, "scatterplots")
    rows = {}
    for frame in picture.frames:
        rows.setdefault(frame.bottom, []).append(frame)
    rows = list(rows.values())
    by_label = {label(name): CASES[name] for name in full.models[model.replace("/", ".")]["descriptives"]}
    titles = [picture.title(row[-1]) for row in rows]
    assert sorted(titles) == sorted(by_label)
    variables = [by_label[title] for title in titles]
    to_x = [scale(picture.x_ticks(frame)) for frame in rows[-1]]
    for i, (*scatters, diagonal) in enumerate(rows):
        assert len(scatters) == i
        assert_histogram(picture, diagonal, variables[i], to_x[i])
        for j, frame in enumerate(scatters):
            assert_dots(picture, frame, to_x[j](variables[j]), scale(picture.y_ticks(scatters[0]))(variables[i]))


def predicted_mood(**values):
    """With the other quantities at their means, and the sites counting equally."""
    means = CASES[["sleep", "stress", "Trait"]].mean().to_dict()
    at_sites = [pd.DataFrame(means | values | {"site": site}) for site in ("east", "north", "west")]
    return np.mean([fit_of("main").predict(design("main", cases)) for cases in at_sites], axis=0)


def test_interaction(full):
    picture = picture_of(full, "main", "interaction-5")
    (frame,) = picture.frames
    to_x, to_y = axes_of(picture, frame, "Sleep", "Mood")
    sleep = np.linspace(CASES.sleep.min(), CASES.sleep.max(), 300)
    legend = [word for word in picture.words if word.left > frame.right + 60]
    settings = CASES.stress.mean() + CASES.stress.std() * np.array([-1, 0, 1])
    assert " ".join(word.text for word in legend) == " ".join(f"Stress = {stress:.4g}" for stress in settings)
    along_lines = []
    along_samples = []
    for stress, entry in zip(settings, legend[::3], strict=True):
        x, y = to_x(sleep), to_y(predicted_mood(sleep=sleep, stress=stress))
        assert_line(picture, x, y)
        along_lines.append(np.mean(picture.shades[np.rint(y).astype(int), np.rint(x).astype(int)] < 128))
        sample = picture.shades[
            round(entry.y) - 10 : round(entry.y) + 10, round(entry.left) - 95 : round(entry.left) - 20
        ]
        along_samples.append(np.mean(sample.min(axis=0) < 128))
    assert along_samples == approx(along_lines, abs=0.12)  # the legend's dashes are those of the lines


def test_curve(full):
    picture = picture_of(full, "main", "curve-1")
    (frame,) = picture.frames
    to_x, to_y = axes_of(picture, frame, "Stress", "Mood")
    adjusted = predicted_mood(stress=CASES.stress) + fit_of("main").resid
    assert picture.share_inked(to_x(CASES.stress), to_y(adjusted)) == 1
    stress = np.linspace(1.1, 9.9)
    rows = np.rint(to_y(predicted_mood(stress=stress))).astype(int)
    columns = np.rint(to_x(stress)).astype(int)
    assert picture.shades[rows, columns].max() < 100
    for side in (-1, 1):
        assert picture.share_inked(columns, rows + 9 * side) == 1  # the band


@pytest.mark.parametrize("model", ["both/mood", "both/pay"])
def test_plane(full, model):
    """An oblique view: the second predictor runs up and to the right."""
    picture = picture_of(full, model, "plane")
    outcome = FITS[model]
    words = {word.text: word for word in picture.words}
    assert words[label(outcome)].y < words["Stress"].y < words["Sleep"].y
    corners = pd.DataFrame({"sleep": CASES.sleep.agg(["min", "max"] * 2).to_numpy(), "stress": [1, 1, 10, 10]})
    corners[outcome] = fit_of(model).predict(design(model, corners))
    every = pd.concat([CASES[corners.columns], corners])
    shares = (CASES[corners.columns] - every.min()) / (every.max() - every.min())
    height, width = picture.shades.shape
    x, y = picture.solid_areas(Frame(0, 0, width, height))
    across = shares.sleep + 0.55 * shares.stress
    up = shares[outcome] + 0.4 * shares.stress
    at_x = np.interp(across, [across.min(), across.max()], [x.min() + 2, x.max() - 2])
    at_y = np.interp(up, [up.min(), up.max()], [y.max() - 2, y.min() + 2])
    assert picture.share_inked(at_x, at_y) == 1
