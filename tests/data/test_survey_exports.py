"""What survey tools and statistics packages leave in a file is never taken for an answer or a person."""

import re
import struct
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from regpipe import StudyError, regress
from regpipe.archive.releases import EARLIER_RELEASES
from regpipe.study.files import write_study_file
from regpipe.study.load import load_study
from support import MODEL, pipeline, refusal, survey, write_study

DATA = survey(48)[["sleep", "stress", "mood"]]
WITH_X = MODEL.replace("stress]", "stress, x]")
LADDER = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def r2(data, terms="sleep + stress", **options):
    return approx(smf.wls(f"mood ~ {terms}", data, **options).fit().rsquared)


def spss(folder, data, body=MODEL, settings="", **metadata):
    write_study(folder, body, b"", name="a.sav", settings=settings)
    pyreadstat.write_sav(data, folder / "data/raw/a.sav", **metadata)
    return folder


@pytest.mark.parametrize(
    ("answers", "separator"),
    [
        (["1", "2", "3", "1,2", "2,3", "1,3"], ","),
        (["1", "2", "3", "1,2", "2,3", "1,3"], ";"),
        (["1", "2", "3", "4", "5", "2,3"], "\t"),
        (["1", "10", "1,10", "1,2", "2,5,10", "2"], ","),
    ],
)
def test_ticked_boxes_are_no_decimals(tmp_path, answers, separator):
    data = DATA.assign(x=answers * 8)
    text = data.to_csv(index=False, sep=separator, decimal="," if separator == ";" else ".")
    assert "several ticked boxes" in refusal(write_study(tmp_path, WITH_X, text))
    found = pipeline(write_study(tmp_path, WITH_X + "variables: {x: {type: categorical}}", text))
    assert found.enter.r2 == r2(data, "sleep + stress + x")
    assert set(found.sample.categorical("x").levels) == set(answers)


@pytest.mark.parametrize(
    ("answers", "separator", "body"),
    [
        (["1", "1,5", "2,5", "3", "4,5", "5"], ";", ""),
        (["1,3", "1,7", "2,3", "2,7", "3,3", "1"], ";", ""),
        (["1", "2", "3", "1,2", "2,3", "1,3"], ";", "variables: {x: {type: numeric}}"),
    ],
)
def test_decimal_commas_are_no_ticked_boxes(tmp_path, answers, separator, body):
    text = DATA.assign(x=answers * 8).to_csv(index=False, sep=separator, decimal=",")
    values = pipeline(write_study(tmp_path, WITH_X + body, text)).sample.numbers("x")
    assert values[:6].tolist() == [float(answer.replace(",", ".")) for answer in answers]


@pytest.mark.parametrize(("text_width", "index"), [(1, 5), (20, 7), (300, 42)])
def test_an_spss_file_that_was_saved_weighted(tmp_path, text_width, index):
    """A text takes a record for every eight bytes, in pieces of at most 255 bytes."""
    data = DATA.assign(remark="x" * text_width, wt=[1.0, 2, 4] * 16, other=1.0)
    metadata = {"column_labels": {"sleep": "Hours"}, "missing_ranges": {"stress": [{"lo": 90, "hi": 99}, -1]}}

    def weighted(body, settings=""):
        file = spss(tmp_path, data, body, settings, **metadata) / "data/raw/a.sav"
        file.write_bytes(file.read_bytes()[:76] + struct.pack("<i", index) + file.read_bytes()[80:])
        return tmp_path

    assert "saved with WEIGHT BY wt," in refusal(weighted(MODEL))
    with_weights = weighted(MODEL + "    weights: {column: wt, kind: frequency}")
    assert pipeline(with_weights).enter.r2 == r2(data, weights=data.wt)
    assert pipeline(weighted(MODEL, "file_weight: ignore")).enter.r2 == r2(data)


@pytest.mark.parametrize("records", [rb"\g<0>62/WT", rb"62/WT\g<0>"])
def test_a_portable_file_that_was_saved_weighted(tmp_path, records):
    file = write_study(tmp_path, MODEL, b"", name="a.por") / "data/raw/a.por"
    pyreadstat.write_por(DATA[["sleep", "stress", "mood"]].assign(wt=2.0).rename(columns=str.upper), file)
    assert pipeline(tmp_path).enter.n == len(DATA)
    content = re.sub(rb"44/5\w+/", records, b"".join(file.read_bytes().splitlines()), count=1)
    file.write_bytes(b"".join(content[i : i + 80].ljust(80, b"Z") + b"\r\n" for i in range(0, len(content), 80)))
    assert "saved with WEIGHT BY WT," in refusal(tmp_path)


@pytest.mark.parametrize(
    "marks",
    [
        {"Status": ["Survey Preview", "Survey Test", "Spam", "IP Address"]},
        {"EndDate": ["2024-01-01"] * 4, "Status": [1, 2, 8, 0], "IPAddress": ["*"] * 4},
        {
            "Status": ["Vorschau", "Test", "Test", "IP-Adresse"],
            "DistributionChannel": ["preview", "test", "test", "qr"],
        },
        {"QUESTNNR": ["base"] * 4, "MODE": ["debug", "admin", "pretest", "interview"]},
    ],
)
def test_previews_tests_and_spam_are_no_participants(marks):
    data = DATA.astype(object).assign(**{name: values + values[-1:] * 44 for name, values in marks.items()})
    data.loc[0, "sleep"] = "asdf"
    found = regress(data, "mood", ["sleep", "stress"], exclude={"Short": "sleep < 1"})
    counts = [(rule.reason, rule.count) for rule in found.scored.accounts.exclusions]
    assert counts == [("Preview, test or spam", 3), ("Short", 0)]
    assert found.enter.r2 == r2(DATA[3:])
    assert regress(data, "mood", "stress", test_responses="keep").enter.n == 48


@pytest.mark.parametrize(
    "columns",
    [
        {"Status": [1, 2, 4] * 16},
        {"StartDate": "2024-01-01", "EndDate": "2024-01-02", "Status": [1, 2, 3] * 16},
        {"Status": ["Spam", "Ham"] * 24},
        {"case": range(48), "Mode": ["pretest", "posttest"] * 24},
    ],
)
def test_a_question_of_the_same_name_excludes_nobody(columns):
    assert regress(DATA.assign(**columns), "mood", "sleep").enter.n == 48


def test_a_study_keeps_its_rule_for_previews_and_a_file_of_tests_is_refused():
    data = DATA.assign(Status=["Survey Preview", "Spam", *["IP Address"] * 46])
    rows = regress(data, "mood", "sleep", exclude={"Mine": "Status == Survey Preview"}).scored.accounts
    assert [rule.count for rule in rows.exclusions] == [1, 1]
    with pytest.raises(StudyError, match=r"48 of the 48 rows.*test_responses: keep"):
        regress(DATA.assign(Status="Survey Test"), "mood", "sleep")


@pytest.mark.parametrize("answers", [["Yes", "No"], [21, 35]])
def test_prolifics_placeholders_are_gaps(answers):
    data = DATA.assign(x=[*answers, "DATA_EXPIRED", *answers, "CONSENT_REVOKED"] * 8)
    found = regress(data, "mood", ["sleep", "x"])
    assert found.enter.r2 == r2(data[data.x.isin(answers)].astype({"x": str}), "sleep + x")
    assert found.cleaned.changes["x"].missing_codes == {"DATA_EXPIRED": 8, "CONSENT_REVOKED": 8}


@pytest.mark.parametrize("codes", [[1, 2, 6, 3, 4], [1, 2, 3, 4, 8], [18, 19, 20, 22, 21]])
def test_codes_that_their_labels_put_out_of_order(tmp_path, codes):
    scores = np.arange(48) % 5
    data = DATA.assign(x=np.array(codes, float)[scores])
    labels = {"x": dict(zip(codes, LADDER, strict=True))}
    said = refusal(spss(tmp_path, data, WITH_X + "variables: {x: {type: numeric}}", variable_value_labels=labels))
    advice = f"variables: {{x: {{{said.partition('as in ')[2]}}}}}"
    found = pipeline(spss(tmp_path, data, WITH_X + advice, variable_value_labels=labels))
    assert found.sample.numbers("x").tolist() == (scores + 1).tolist()


def test_labelled_codes_that_are_only_described_are_counted(tmp_path):
    data = DATA.assign(x=np.resize([1.0, 2, 3], 48))
    body = WITH_X.replace(", x]", "]") + "participants: [x]"
    folder = spss(tmp_path, data, body, variable_value_labels={"x": {1: "North", 2: "South", 3: "West"}})
    assert pipeline(folder).participants["x"].counts == {"North": 16, "South": 16, "West": 16}


@pytest.mark.parametrize("words", ["nie|oft|selten|immer", "nie|selten|oft|weiß nicht"])
def test_labels_that_an_earlier_release_did_not_know(tmp_path, words):
    data = DATA.assign(x=np.resize([1.0, 2, 3, 4], 48))
    labels = {"x": dict(enumerate(words.split("|"), 1))}
    folder = spss(tmp_path, data, WITH_X + "variables: {x: {type: numeric}}", variable_value_labels=labels)
    assert words.split("|")[-1] in refusal(folder)
    write_study_file(folder, EARLIER_RELEASES["0.3.0"].migrate(load_study(folder).study))
    assert pipeline(folder).enter.n == 48


@pytest.mark.parametrize(
    "labels", [dict(enumerate(LADDER[::-1])), {1: "Never", 2: "Sometimes", 3: "Occasionally", 4: "Always"}]
)
def test_codes_in_either_order_pass(tmp_path, labels):
    data = DATA.assign(x=np.resize(list(labels), 48).astype(float))
    folder = spss(tmp_path, data, WITH_X + "variables: {x: {type: numeric}}", variable_value_labels={"x": labels})
    assert pipeline(folder).enter.n == 48


def test_legacy_text_in_a_stata_strl_stops_only_a_study_that_uses_it(tmp_path):
    file = write_study(tmp_path, MODEL, b"", name="a.dta") / "data/raw/a.dta"
    DATA.assign(x=["QQQQ", "ok"] * 24, site="a").to_stata(file, version=117, convert_strl=["x"], write_index=False)
    file.write_bytes(file.read_bytes().replace(b"QQQQ", "很好".encode("big5")))
    assert pipeline(tmp_path).enter.r2 == r2(DATA)
    assert '"x" cannot be read' in refusal(write_study(tmp_path, WITH_X, file.read_bytes(), name="a.dta"))


def opendocument(file, rows):
    """A number of rows may follow a value, in a pair. None is a cell that a merged one covers."""

    def cell(value):
        if value is None:
            return "<table:covered-table-cell/>"
        value, height = value if isinstance(value, tuple) else (value, 1)
        kind = 'office:value-type="string"'
        if not isinstance(value, str):
            kind = f'office:value-type="float" office:value="{value}"'
        span = f'table:number-rows-spanned="{height}"'
        return f"<table:table-cell {kind} {span}><text:p>{value}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    above = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    sheet = f'<office:spreadsheet><table:table table:name="One">{above}{body}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(file, "w") as packed:
        packed.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        packed.writestr("META-INF/manifest.xml", "<manifest/>")
        packed.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{sheet}</office:body></office:document-content>",
        )


def test_a_merged_cell_of_an_opendocument_sheet_holds_for_each_of_its_rows(tmp_path):
    data = DATA.assign(x=np.repeat(["a", "b", "c"], 16))
    rows = [[*row[:3], None if i % 16 else (row[3], 16)] for i, row in enumerate(data.to_numpy().tolist())]
    opendocument(write_study(tmp_path, WITH_X, b"", name="a.ods") / "data/raw/a.ods", [list(data.columns), *rows])
    found = pipeline(tmp_path).enter
    assert (found.n, found.r2) == (48, r2(data, "sleep + stress + x"))


@pytest.mark.parametrize(
    ("encoding", "answers"),
    [
        ("cp1251", ["Мужской", "Женский"]),
        ("cp1250", ["Mężczyzna", "Kobieta"]),
        ("cp1252", ["männlich", "Don’t know"]),
        ("cp1252", ["très bien", "Não"]),
        ("cp1252", ["España", "Portugal"]),
        ("cp1252", ["£10,000 – £19,999", "less"]),
        ("cp1253", ["Άνδρας", "Γυναίκα"]),
        ("cp1254", ["Katılıyorum", "Hayır"]),
        ("cp1255", ["זכר", "נקבה"]),
        ("cp932", ["男性", "女性"]),
        ("gbk", ["非常同意", "不同意"]),
    ],
)
def test_the_encodings_that_excel_saves(tmp_path, encoding, answers):
    text = DATA.assign(x=answers * 24).to_csv(index=False).encode(encoding)
    assert set(pipeline(write_study(tmp_path, WITH_X, text)).sample.categorical("x").levels) == set(answers)


def under_the_header(row):
    return DATA.to_csv(index=False).replace("\n", f"\n{row}\n", 1)


def test_a_row_of_labels_under_the_header(tmp_path):
    found = pipeline(write_study(tmp_path, data=under_the_header("Hours of sleep,points,How do you feel?")))
    assert (found.scored.accounts.read, found.enter.r2, found.sample.cases.row(0)) == (48, r2(DATA), 1)
    labels = [found.scored.measures[name].label for name in ("sleep", "stress", "mood")]
    assert labels == ["Hours of sleep", "stress", "mood"]


@pytest.mark.parametrize("row", ["about seven,5,none", "7 hours,low,fine", "refused,refused,refused"])
def test_a_first_case_with_words_is_no_row_of_labels(tmp_path, row):
    assert "in data row 1" in refusal(write_study(tmp_path, data=under_the_header(row)))


def test_a_rule_that_removed_the_row_of_labels_does_not_remove_a_person(tmp_path):
    study = MODEL + "exclude: {Labels: row number == 1}"
    data = under_the_header("Sleep,Stress,Mood")
    assert "label_row: false" in refusal(write_study(tmp_path, study, data))
    assert pipeline(write_study(tmp_path, study, data, settings="label_row: false")).enter.r2 == r2(DATA)


@pytest.mark.parametrize(
    ("header", "message"),
    [("sleep,mood\n", "have 3 fields, but the header has only 2 names"), ("", "first row holds numbers")],
)
def test_a_header_that_is_short_or_absent(tmp_path, header, message):
    said = refusal(write_study(tmp_path, data=header + DATA.to_csv(index=False, header=False)))
    assert message in said and str(DATA.sleep[0]) not in said


def test_columns_chosen_by_position(tmp_path):
    data = survey()[["mood", "q1", "q3", "q4", "sleep"]]
    text = "How do you feel?,Rate it,Rate it,,Hours\n" + data.to_csv(index=False, header=False)
    model = "models: {main: {outcome: column 1, predictors: [s]}}\n"
    model += "scales: {s: {items: column 2 to column 4, range: [1, 5]}}"
    found = pipeline(write_study(tmp_path, model, text))
    assert found.sample.numbers("s").tolist() == (data.q1 + data.q3 + data.q4).tolist()
    assert found.scored.measures["column 1"].label == "How do you feel?"


def branched():
    data = survey(100)
    first = pd.Series(np.arange(100) % 2 == 0)
    return data.assign(q1=data.q1.where(first), q2=data.q2.where(first), q3=data.q3.mask(first), q4=data.q4.mask(first))


@pytest.mark.parametrize("keys", [{}, {"min_items": 2}])
def test_items_that_nobody_saw_together_are_not_summed(keys):
    scale = {"items": "q1 to q4", "range": [1, 5]}
    with pytest.raises(StudyError, match=r'both "q1" and "q3".*score: mean and min_items: 2, with multiply: 2'):
        regress(branched(), "mood", "s", scales={"s": scale | keys})
    found = regress(branched(), "mood", "s", scales={"s": scale | {"score": "mean", "min_items": 2, "multiply": 2}})
    assert found.sample.numbers("s").tolist() == branched()[["q1", "q2", "q3", "q4"]].sum(axis=1).tolist()


def test_a_mean_of_items_that_nobody_saw_together_is_not_called_a_sum():
    with pytest.raises(StudyError, match=r"A mean that needs all 4 .* set min_items: 2\. .* first\(a, b\)") as refused:
        regress(branched(), "mood", "s", scales={"s": {"items": "q1 to q4", "range": [1, 5], "score": "mean"}})
    assert "sum" not in str(refused.value)


def test_a_long_scale_with_scattered_gaps_is_still_prorated():
    rng = np.random.default_rng(0)
    items = pd.DataFrame(rng.integers(1, 6, (80, 40))).add_prefix("i").mask(rng.random((80, 40)) < 0.15)
    scales = {"s": {"items": "i0 to i39", "range": [1, 5], "min_items": 20}}
    found = regress(items.assign(mood=survey().mood), "mood", "s", scales=scales)
    assert found.sample.numbers("s") == approx(items.mean(axis=1) * 40)


def test_an_answer_may_hold_the_word_and():
    data = survey().replace("east", "Yorkshire and Humber")
    found = regress(data, "mood", "sleep", exclude={"Pilot": "site == Yorkshire and Humber"})
    assert found.enter.n == (survey().site != "east").sum()
