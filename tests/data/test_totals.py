"""A row of summaries under the data is never counted as a person, and a person is not taken for one."""

import numpy as np
import pandas as pd
import pytest

from regpipe import StudyError, regress
from support import MODEL, pipeline, refusal, survey, write_study

DATA = survey(60)[["who", "sleep", "stress", "mood", "q1", "q2", "q3"]]
NUMBERS = DATA.drop(columns="who")


def with_rows(*rows):
    return DATA.to_csv(index=False) + "".join(f"{','.join(map(str, row))}\n" for row in rows)


@pytest.mark.parametrize(
    ("rows", "sign"),
    [
        ([["Mean", 7, 5, 9, 3, 3, 3]], 'starts with "Mean"'),
        ([["", *NUMBERS.sum()]], "the sum of"),
        ([["", *NUMBERS.sum().round()]], "the sum of"),
        ([["Mittelwert", *NUMBERS.mean()]], "the mean of"),
        ([["M", *NUMBERS.mean().round(2)], ["s", *NUMBERS.std().round(2)]], "the mean of"),
        ([["", *NUMBERS.std()]], "the standard deviation of"),
        ([[""] * 7, ["", *NUMBERS.max()]], "follows an empty row"),
    ],
)
def test_summaries_are_refused(tmp_path, rows, sign):
    said = refusal(write_study(tmp_path, data=with_rows(*rows)))
    assert sign in said
    assert f"row {61 if any(rows[0]) else 62} looks like a row of totals" in said


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [-3, 2, 1, 0, 3, -2, 2, 1, 4], "y": [1, -2, 3, 0, 2, -1, -1, 3, 5]},
        {"x": [*range(50_001, 50_011), 500_100], "y": [*range(70_020, 70_000, -2), 700_100]},
    ],
    ids=["change scores", "rounded to hundreds"],
)
def test_small_and_rounded_sums_are_refused(columns):
    with pytest.raises(StudyError, match="sum of the rows above"):
        regress(pd.DataFrame(columns), "y", "x")


def test_means_are_refused_where_they_include_excluded_rows(tmp_path):
    study = MODEL.replace("sleep, stress", "q1, q2, q3") + "exclude: {Stressed: stress > 8}\n"
    assert "fractions" in refusal(write_study(tmp_path, study, with_rows(["M", *NUMBERS.mean()])))


@pytest.mark.parametrize("place", [0, 1, 31])
@pytest.mark.parametrize("summary", [NUMBERS.sum(), NUMBERS.mean().round(2), NUMBERS.std()], ids=["sum", "mean", "sd"])
def test_a_summary_is_found_wherever_it_stands(place, summary):
    data = pd.concat([NUMBERS[:place], summary.to_frame().T, NUMBERS[place:]])
    with pytest.raises(StudyError, match=f"row {place + 1} looks like a row of totals"):
        regress(data, "mood", ["sleep", "stress"])
    assert regress(data, "mood", ["sleep", "stress"], real_rows=[place + 1]).enter.n == 61


def test_every_subtotal_is_named():
    pieces = []
    for start in (0, 20, 40):
        group = NUMBERS[start : start + 20]
        pieces += [group, group.sum().to_frame().T]
    with pytest.raises(StudyError, match=r"row number in \[21, 42, 63\]"):
        regress(pd.concat(pieces), "mood", ["sleep"])


def test_a_sum_that_takes_in_excluded_rows_or_stands_under_other_summaries():
    data = pd.concat([NUMBERS.agg(["sum", "count", "max"]), NUMBERS])
    with pytest.raises(StudyError, match="row 1 looks like"):
        regress(data, "mood", ["sleep"], exclude={"Late": "row number > 55"})


def test_a_row_that_only_dwarfs_the_rest_is_not_called_their_sum():
    data = pd.concat([NUMBERS, 1.5 * NUMBERS.agg(["sum"])])
    with pytest.raises(StudyError, match=r"not a case: its values are nearly as large as .* together, or larger"):
        regress(data, "mood", ["sleep"])


def test_a_labelled_total_is_found_wherever_it_stands():
    data = pd.concat([DATA[:30], pd.DataFrame([{"who": "Subtotal", "sleep": 3, "mood": 4}]), DATA[30:]])
    with pytest.raises(StudyError, match=r'row 31 looks like .* starts with "Subtotal"'):
        regress(data, "mood", ["sleep"])


@pytest.mark.parametrize("decimals", [0, 1, 2])
def test_no_case_of_a_long_file_is_taken_for_a_summary(decimals):
    values = np.random.default_rng(decimals).lognormal(1, 0.6, (50_000, 2))
    data = pd.DataFrame(values.round(decimals), columns=["x", "y"])
    assert regress(data, "y", "x").enter.n == 50_000


def test_the_advice_works(tmp_path):
    data = with_rows(["", *NUMBERS.mean()])
    advice = refusal(write_study(tmp_path, data=data)).partition("under exclude: ")[2]
    assert pipeline(write_study(tmp_path, f"{MODEL}exclude:\n  {advice}\n", data)).enter.n == 60


def test_totals_in_a_second_file_are_skipped_without_touching_the_first(tmp_path):
    study = MODEL + "    validation: {data: data/raw/second.csv}\n"
    (write_study(tmp_path, study) / "data/raw/second.csv").write_text(with_rows(["Mean", *NUMBERS.mean()]))
    advice = refusal(tmp_path).partition("add this line to the model: ")[2]
    found = pipeline(write_study(tmp_path, f"{study}    {advice}\n"))
    assert (found.enter.n, found.validation.second_sample.n) == (80, 60)


@pytest.mark.parametrize("seed", range(4))
def test_real_cases_near_the_means_pass(seed):
    rng = np.random.default_rng(seed)
    for _ in range(15):
        data = pd.DataFrame(rng.normal(5, 1, (30, 2)).round(1), columns=["x", "y"])
        data.loc[30] = data.mean().round(1)
        assert regress(data, "y", "x").enter.n == 31


def test_a_last_case_without_an_id_passes(tmp_path):
    assert pipeline(write_study(tmp_path, data=with_rows(["", 7.5, 4, 9.25, 1, 2, 3]))).enter.n == 61
