"""Files as people save them give the numbers of a clean file, or a message that names the cause."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from regpipe import limits
from support import MODEL, pipeline, refusal, survey, write_study

DATA = survey(30)[["who", "sleep", "stress", "mood", "site"]].assign(site=lambda d: d.site.replace("east", "Orléans"))
CLEAN = DATA.to_csv(index=False)
HEADER, *ROWS = CLEAN.splitlines()
WITH_SITE = MODEL.replace("stress]", "stress, site]")
IMPORT_IDS = ",".join(['"{""ImportId"":""QID1""}"'] * 5)


def lines(*rows):
    return "\n".join(rows) + "\n"


def workbook(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Wave {number}")
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


CELLS = [list(DATA.columns), *DATA.to_numpy().tolist()]
SAME = {
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": DATA.to_csv(index=False, sep="\t").encode("utf-16"),
    "semicolons and decimal commas": DATA.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": DATA.to_csv(index=False, decimal=","),
    "pipes": DATA.to_csv(index=False, sep="|"),
    "spaces": DATA.to_csv(index=False, sep=" "),
    "a sep line": "sep=;\n" + DATA.to_csv(index=False, sep=";"),
    "a title": "Sleep study,,,,\n,,,,\n" + CLEAN,
    "export details": "Exported,2024-01-01\nRows,30\n\n" + CLEAN,
    "group names": "About,Answers,,,\n" + CLEAN,
    "an unnamed index": DATA.to_csv(),
    "R's row names": lines(HEADER, *(f'"{i}",{row}' for i, row in enumerate(ROWS, 1))),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators on rows alone": lines(HEADER, *(row + "," for row in ROWS)),
    "empty rows and lines": lines(HEADER, ROWS[0], ",,,,", "", "   ", *ROWS[1:], ",,,,", ",,"),
    "spaces before quotes": DATA.to_csv(index=False, quoting=1).replace(",", ", "),
    "case and spaces": lines(HEADER.upper().replace(",", " , "), *ROWS).replace("west", " WEST ", 1),
    "decomposed accents": CLEAN.replace("é", "e\u0301", 2),
    "full-width digits and true minus": lines(HEADER, ROWS[0].replace(".", "．", 1).replace("7", "７"), *ROWS[1:]),
    "junk in unused columns": DATA.assign(a="1,234", b='say "hi"\nthere', c="NA").rename(columns={"c": "b"}),
    "qualtrics": lines(HEADER, "ID,Hours of sleep,Stress,Mood,Site", IMPORT_IDS, *ROWS),
    "numbers kept as text": DATA.assign(stress=DATA.stress.map('="{}"'.format), sleep=DATA.sleep.map("'{}".format)),
    "surveymonkey": lines(HEADER, ",Open-Ended Response,Response,Response,Response", *ROWS),
}
SAME_IN_WORKBOOKS = {
    "plain": workbook(CELLS),
    "offset under a title": workbook([["Study"], [], *([None, *row] for row in CELLS)]),
    "numbers as text": workbook([CELLS[0], [str(cell) for cell in CELLS[1]], *CELLS[2:]]),
    "after a sheet of notes": workbook([["Read me"], ["Collected in May"]], CELLS),
}


def assert_same_as_clean(folder, tmp_path):
    found = pipeline(folder)
    clean = pipeline(write_study(tmp_path / "clean", WITH_SITE, CLEAN))
    assert found.enter == clean.enter
    assert found.scored.accounts == clean.scored.accounts


@pytest.mark.parametrize("variant", SAME)
def test_text_files(tmp_path, variant):
    assert_same_as_clean(write_study(tmp_path, WITH_SITE, SAME[variant]), tmp_path)


@pytest.mark.parametrize("variant", SAME_IN_WORKBOOKS)
def test_workbooks(tmp_path, variant):
    assert_same_as_clean(write_study(tmp_path, WITH_SITE, SAME_IN_WORKBOOKS[variant], name="data.XLSX"), tmp_path)


@pytest.mark.parametrize(
    ("name", "write"),
    {
        "data.parquet": lambda path: DATA.astype({"site": "category"}).to_parquet(path),
        "data.sav": lambda path: pyreadstat.write_sav(DATA, path),
        "data.zsav": lambda path: pyreadstat.write_sav(DATA, path, compress=True),
        "data.dta": lambda path: pyreadstat.write_dta(DATA, path),
        "data.xpt": lambda path: pyreadstat.write_xport(DATA, path),
    }.items(),
)
def test_other_formats(tmp_path, name, write):
    write(write_study(tmp_path, WITH_SITE, b"", name=name) / "data/raw" / name)
    assert_same_as_clean(tmp_path, tmp_path)


def test_a_stated_encoding(tmp_path):
    data = CLEAN.replace("Orléans", "Москва").encode("cp1251")
    found = pipeline(write_study(tmp_path, WITH_SITE, data, settings="encoding: cp1251"))
    assert "site[Москва]" in found.enter.coefficients


def column(tmp_path, cells, separator=",", others="5", settings=""):
    rows = [separator.join([f'"{cell}"', str(i), str(i * i % 7), f'"{others}"']) for i, cell in enumerate(cells * 3)]
    text = lines(separator.join(["sleep", "stress", "mood", "other"]), *rows)
    return write_study(tmp_path, data=text, settings=settings)


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["0,435", "6,186"], {"separator": ";"}, [0.435, 6.186]),
        (["7,123", "6,186"], {"separator": ";"}, [7.123, 6.186]),
        (["139,750", "950"], {}, [139750, 950]),
        (["139,750", "950"], {"others": "2,5"}, [139.75, 950]),
        (["1.234", "12.500"], {"separator": ";", "others": "2,5"}, [1234, 12500]),
        (["1.234", "12.500"], {"separator": ";", "settings": 'decimal: "."'}, [1.234, 12.5]),
        (["1.234,5", "2"], {"separator": ";"}, [1234.5, 2]),
        (["1\u202f234,5", "1'000"], {"separator": ";"}, [1234.5, 1000]),
        (["$1,200.50", "-$3", "4"], {}, [1200.5, -3, 4]),
        (["12,5 €", "3 €"], {"separator": ";"}, [12.5, 3]),
        (["50%", "12.5 %", "0"], {}, [50, 12.5, 0]),
        (["−2", "+1e2", ".5"], {}, [-2, 100, 0.5]),
        (["1", "2", "NA", "n/a", ".", "#N/A", "#NULL!", "NaN", " "], {}, [1, 2, *[np.nan] * 7]),
    ],
)
def test_number_conventions(tmp_path, cells, options, expected):
    values = pipeline(column(tmp_path, cells, **options)).cleaned.variables["sleep"].values
    np.testing.assert_array_equal(values[: len(cells)], expected)


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["1,234", "5,678"], {"separator": "\t"}, "decimal:"),
        (["1.234", "5.678"], {"separator": ";"}, "decimal:"),
        (["1,234", "5,678"], {"separator": ";", "others": "2.5"}, "decimal:"),
        (["2.5", "7.25", "6,186"], {}, '"6,186" in data row 3'),
        (["2.5", "7.25", "6,1"], {}, '"6,1" in data row 3'),
        (["50%", "20%", "0.5"], {}, '"0.5"'),
        (["$5", "$6", "€7"], {}, '"€7"'),
        (["1", "2", "about 7"], {}, '"about 7"'),
        (["1", "2", "inf"], {}, '"inf"'),
        (["1", "2", "#DIV/0!"], {}, "#DIV/0!"),
        (["5 kg", "6 kg", "7.5 kg"], {}, "not plain numbers"),
        (["2024-01-01", "2024-02-03", "2024-03-05"], {}, "not plain numbers"),
    ],
)
def test_doubtful_numbers_are_refused(tmp_path, cells, options, message):
    assert message in refusal(column(tmp_path, cells, **options))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lines("Title", "", HEADER, *ROWS[:9], ROWS[9] + ",7", *ROWS[10:]), "Line 13 of"),
        (lines(HEADER, '"two\nlines"' + ROWS[0][4:], "P9,7,3", *ROWS[1:]), "Line 4 of"),
        (lines(HEADER, *(row.replace(".", ",", 1) for row in ROWS)), "Line 2 of"),
        (lines(HEADER, *ROWS[:5], ROWS[5].rpartition(",")[0] + ',"west', *ROWS[6:]), "Line 7 of"),
        (DATA.assign(x=1).rename(columns={"x": "stress"}), '"stress" appears more than once, in columns 3 and 6'),
        (DATA.assign(stress=None), 'No case has a value for "stress"'),
        (lines(HEADER), "no data rows"),
        (b"", "is empty"),
        (workbook(CELLS), "true extension"),
    ],
    ids=range(9),
)
def test_broken_files_are_refused(tmp_path, data, message):
    assert message in refusal(write_study(tmp_path, data=data))


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods", "sav", "dta", "sas7bdat", "parquet"])
def test_a_file_that_is_not_what_it_claims(tmp_path, suffix):
    assert "cannot be read as" in refusal(write_study(tmp_path, data=CLEAN, name=f"data.{suffix}"))


def test_an_empty_row_is_nobody_but_keeps_its_number_where_rows_have_no_ids(tmp_path):
    header, *rows = DATA[["sleep", "stress", "mood"]].to_csv(index=False).splitlines()
    found = pipeline(write_study(tmp_path, data=lines(header, rows[0], ",,", *rows[1:], ",,")))
    assert (found.scored.accounts.read, found.scored.accounts.incomplete, found.sample.cases.name(1)) == (30, 0, "3")


def test_two_tables_need_a_choice_of_sheet(tmp_path):
    data = workbook(CELLS[:20], CELLS)
    assert "sheet: Wave 1" in refusal(write_study(tmp_path, data=data, name="a.xlsx"))
    assert pipeline(write_study(tmp_path, data=data, name="a.xlsx", settings="sheet: wave 2")).enter.n == 30


def test_an_error_cell_is_not_taken_for_a_gap(tmp_path):
    data = workbook([*CELLS[:5], ["P", "#DIV/0!", 1, 1, ""], *CELLS[5:]])
    assert '"#DIV/0!" in data row 5' in refusal(write_study(tmp_path, data=data, name="a.xlsx"))


def test_a_workbook_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_UNPACKED_BYTES", 100_000)
    file = io.BytesIO(workbook(CELLS))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/padding.xml", bytes(200_000))
    assert "unpacks to more than" in refusal(write_study(tmp_path, data=file.getvalue(), name="a.xlsx"))


def test_survey_tools_give_labels(tmp_path):
    assert pipeline(write_study(tmp_path, data=SAME["qualtrics"])).scored.measures["sleep"].label == "Hours of sleep"
    grid = lines("RespondentID,Rate these,,mood,site", ",sleep,stress,Response,Response", *ROWS)
    assert pipeline(write_study(tmp_path, data=grid)).enter == pipeline(write_study(tmp_path, data=CLEAN)).enter


def spss(tmp_path, body, data, **metadata):
    write_study(tmp_path, body, b"", name="a.sav")
    pyreadstat.write_sav(data, tmp_path / "data/raw/a.sav", **metadata)
    return tmp_path


def test_spss_missing_codes_and_labels(tmp_path):
    data = DATA.assign(stress=[97.0, 98, -1, *DATA.stress[3:]], site=[1.0, 2] * 15)
    metadata = {"missing_ranges": {"stress": [{"lo": 90, "hi": 99}, -1]}, "column_labels": {"sleep": "Q1. Sleep:"}}
    found = pipeline(
        spss(tmp_path, WITH_SITE, data, variable_value_labels={"site": {1: "Town", 2: "Farm"}}, **metadata)
    )
    assert (found.enter.n, list(found.enter.coefficients)[-1]) == (27, "site[Farm]")
    assert found.cleaned.changes["stress"].missing_codes == {"-1": 1, "97": 1, "98": 1}
    assert found.scored.measures["sleep"].label == "Sleep"


def test_labelled_codes_must_state_their_type(tmp_path):
    data = DATA.assign(site=[1.0, 2, 3] * 10)
    labels = {"site": {1: "Low", 2: "Middle", 3: "High"}}
    unstated = spss(tmp_path, WITH_SITE, data, variable_value_labels=labels)
    assert "type: numeric or type: categorical" in refusal(unstated)
    stated = spss(tmp_path, WITH_SITE + "variables: {site: {type: numeric}}", data, variable_value_labels=labels)
    assert "site" in pipeline(stated).enter.coefficients


def test_ids_too_long_for_a_float_stay_whole(tmp_path):
    folder = write_study(tmp_path, data=b"", name="a.parquet", settings="id: who")
    pd.DataFrame(DATA.assign(who=2**60 + np.arange(30))).to_parquet(folder / "data/raw/a.parquet")
    assert pipeline(folder).sample.cases.name(1) == str(2**60 + 1)


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    data = DATA.sort_values("site")
    indented = [[None, *row] for row in [CELLS[0], *data.values]]
    book = openpyxl.load_workbook(io.BytesIO(workbook([[], *indented])))
    book.active.merge_cells("F3:F6")
    book.save(write_study(tmp_path, WITH_SITE, b"", name="a.xlsx") / "data/raw/a.xlsx")
    assert pipeline(tmp_path).enter == pipeline(write_study(tmp_path / "clean", WITH_SITE, data)).enter


def test_a_missing_code_with_a_decimal_comma(tmp_path):
    data = survey(3000).assign(sleep=lambda d: d.sleep.mask(d.index < 4, 7.5005))
    settings = 'missing_codes: ["7,5005"]'
    assert pipeline(write_study(tmp_path, data=data.to_csv(sep=";", decimal=","), settings=settings)).enter.n == 2996
