"""Every cell of every table, in every format, against results.json."""

import pytest
from render import expected_tables
from render.cells import holds
from render.expected_tables import DASH, Tables
from render.readers import pdf_words, read_csv, read_docx, read_html

_TOP_MARGIN = 72  # points; the page number stands in it


def tables_of_full(published):
    """By the folder of their CSV files, which those of the whole study lack, and in the order of the models."""
    models = published.models
    main, mood, pay = (Tables(models, name, published.cases) for name in ("main", "both.mood", "both.pay"))

    def of_sample(model):
        described = [model.descriptives(), model.categories(), model.correlations()]
        return [*described, model.exclusions(), model.missing(), model.wording(), model.first_rows()]

    def of_fit(model):
        fitted = [model.coefficients(), model.terms(), model.anova(), model.robustness(), model.remedies()]
        return [*fitted, model.checks(), model.collinearity(), model.flags(), model.influential()]

    return {
        None: [
            expected_tables.overview({name: models[name] for name in ("main", "both.mood", "both.pay")}),
            expected_tables.comparable({"main": models["main"], "both": models["both.mood"]}),
            expected_tables.changes(),
        ],
        "main": [
            *of_sample(main),
            *of_fit(main),
            main.scales(),
            main.items(),
            main.hierarchical(),
            main.means(),
            main.pairwise(),
            main.slopes("sleep:stress"),
            main.comparisons(),
            main.trace("backward"),
            main.subsets(),
            main.selected(),
            main.stability(),
            main.bootstrap(),
            main.validation(),
            main.predictions(),
        ],
        "both/mood": [
            *of_sample(mood),
            *of_fit(mood),
            mood.outcomes(["both.mood", "both.pay"]),
            mood.groups(),
            mood.group_tests(),
        ],
        "both/pay": [*of_fit(pay), pay.groups(), pay.group_tests()],
    }


def tables_of_brief(published):
    models = published.models
    names = ["triple", "logged", "nested"]
    triple, logged, nested = (Tables(models, name, published.cases, level="90%") for name in names)
    return {
        None: [
            expected_tables.overview({name: models[name] for name in names}),
            expected_tables.comparable({name: models[name] for name in ("triple", "nested")}),
            expected_tables.changes(),
        ],
        "triple": [
            triple.coefficients(),
            triple.products("sleep:stress:sex"),
            triple.slopes("sleep:stress:sex"),
            triple.trace("forward"),
            triple.selected(),
            triple.robustness(),
        ],
        "logged": [
            logged.coefficients(),
            logged.groups(),
            logged.group_tests(),
            logged.robustness(),
            logged.predictions(logged=True),
        ],
        "nested": [nested.coefficients(shows_df=True), nested.robustness()],
    }


@pytest.fixture(params=["full", "brief"])
def study(request):
    published = request.getfixturevalue(request.param)
    return published.folder, {"full": tables_of_full, "brief": tables_of_brief}[request.param](published)


def differences(expected, headers, rows, dash=DASH):
    """Each cell that is not as expected, by its row's label and its column's header."""
    if len(headers) != len(expected.headers) or not all(map(holds, headers, expected.headers)):
        return [f"{expected.name}: the headers are {headers}, not {expected.headers}"]
    if len(rows) != len(expected.rows):
        return [f"{expected.name}: the rows are {[row[0] for row in rows]}, not {[row[0] for row in expected.rows]}"]
    found = []
    for row, expected_row in zip(rows, expected.rows, strict=True):
        cells = [dash if cell == DASH else cell for cell in expected_row]
        cells += [""] * (len(headers) - len(cells))
        for header, text, cell in zip(headers, row, cells, strict=True):
            if not holds(text, cell):
                found.append(f"{expected.name}, row {row[0]!r}, column {header!r}: {text!r}, not {cell!r}")
    return found


def test_csv_files(study):
    folder, expected = study
    by_file = {
        folder / f"models/{model}/tables/{table.name}.csv": table
        for model, tables in expected.items()
        for table in tables
        if model
    }
    assert set(folder.glob("models/**/tables/*")) == set(by_file)
    faults = []
    for file, table in by_file.items():
        faults += differences(table, *read_csv(file), dash="")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("read", [read_html, read_docx])
def test_web_page_and_manuscript(study, read):
    folder, expected = study
    wanted = sorted((table for tables in expected.values() for table in tables), key=lambda table: table.caption)
    shown = sorted((exhibit for exhibit in read(folder) if exhibit.picture is None), key=lambda table: table.caption)
    assert [table.caption for table in shown] == [table.caption for table in wanted]
    faults = []
    for table, exhibit in zip(wanted, shown, strict=True):
        faults += differences(table, exhibit.headers, exhibit.rows)
    assert not faults, "\n".join(faults)


class Typeset:
    """A PDF's text without its spaces, read from a position onwards. Each character knows the word that it is in."""

    def __init__(self, path):
        words = [word for word in pdf_words(path) if word.y > _TOP_MARGIN]
        self._words = [word for word in words for _ in word.text]
        self._text = "".join(word.text for word in words)
        self._position = 0

    @property
    def next_word(self):
        return self._words[self._position]

    def skip_past(self, text):
        text = "".join(text.split())
        self._position = self._text.index(text, self._position) + len(text)

    def take(self, text):
        """The words of `text`, which must come next."""
        text = "".join(text.split())
        start, self._position = self._position, self._position + len(text)
        assert self._text[start : self._position] == text
        return self._words[start : self._position]


def take_head(typeset, table):
    """The words of each column's header."""
    *_, headers = ([typeset.take(text) for text, _ in row] for row in table.head)
    return headers


def is_under(cell, header):
    """Flush with it on the right, or on the left but for an indent."""
    overhang = max(word.right for word in cell) - max(word.right for word in header)
    indent = min(word.left for word in cell) - min(word.left for word in header)
    return abs(overhang) < 1 or -1 < indent < 11


def test_pdf(study):
    """A PDF has no cells, so each cell of the web page, which is checked above, must stand in its row and column."""
    folder, _ = study
    typeset = Typeset(folder / "report.pdf")
    tables = [exhibit for exhibit in read_html(folder) if exhibit.picture is None]
    assert tables
    for table in tables:
        typeset.skip_past(table.label + table.caption)
        headers = take_head(typeset, table)
        above = headers[0][-1]
        for row in table.rows:
            if typeset.next_word.page != above.page:
                headers = take_head(typeset, table)
                above = headers[0][-1]
            cells = [(typeset.take(text), header) for text, header in zip(row, headers, strict=True) if text]
            heights = [cell[0].y for cell, _ in cells]
            assert min(heights) > above.y + 5 and max(heights) - min(heights) < 3, (table.label, row)
            assert all(is_under(cell, header) for cell, header in cells), (table.label, row)
            above = cells[0][0][-1]
