"""The files that a run leaves, read as their readers would."""

import csv
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import docx
import pikepdf
import pytest
from PIL import Image
from pytest import approx
from scipy import stats

from regpipe.render import fonts
from support import MODEL, ROOT, pdf_text, regpipe, results, survey, write_study

NUMBER = r"(−?\d+\.\d\d)"
P = r"p ([=<>]) (\.\d{3})"


@pytest.fixture(scope="module", params=[".", "examples/bfi"])
def example(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    for name in ("config", "data"):
        shutil.copytree(ROOT / request.param / name, folder / name)
    regpipe("run", folder)
    return folder


def records(value):
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from records(item)


def test_every_test_in_the_report_is_in_results_json_and_has_its_own_p(example):
    text, stored = " ".join(pdf_text(example / "results/report.pdf").split()), list(records(results(example)))
    f_tests, t_tests = (
        re.findall(rf"F\((\d+), (\d+)\) = {NUMBER}, {P}", text),
        re.findall(rf"t\((\d+)\) = {NUMBER}, {P}", text),
    )
    assert len(f_tests) == len(re.findall(r"F\(\d", text)) > 4
    assert len(t_tests) == len(re.findall(r"\bt\(\d", text)) > 0
    printed = [("f f_change statistic", f, stats.f(int(a), int(b)).sf, p) for a, b, f, *p in f_tests]
    printed += [("t", t, lambda value, df=df: 2 * stats.t.sf(abs(value), int(df)), p) for df, t, *p in t_tests]
    for keys, value, tail, (sign, p) in printed:
        shown = approx(float(value.replace("−", "-")), abs=0.005)
        exact = [tail(record[key]) for record in stored for key in keys.split() if record.get(key) == shown]
        assert any(found < 0.001 if sign == "<" else found == approx(float(p), abs=0.0005) for found in exact), value


def test_the_coefficient_table_is_results_json_rounded(example):
    ((name, model),) = results(example).items()
    with (example / f"results/models/{name}/tables/coefficients.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for row, stored in zip(rows, model["enter"]["coefficients"].values(), strict=True):
        assert [float(row[key]) for key in ("b", "SE", "t")] == approx(
            [stored[key] for key in ("b", "se", "t")], abs=0.005
        )


def test_the_pdf_has_bookmarks_figures_and_its_note(example):
    with pikepdf.open(example / "results/report.pdf") as pdf, pdf.open_outline() as outline:
        assert [item.title for item in outline.root] == [
            "Summary",
            "Method",
            "Results",
            "Diagnostics",
            "Appendix",
            "References",
        ]
        widths = [image.Width for page in pdf.pages for image in page.Resources.get("/XObject", {}).values()]
    assert widths and min(widths) > 1000
    first_page = pdf_text(example / "results/report.pdf").split("\f")[0]
    assert "What to do" in first_page and ("synthetic" in first_page or "SAPA" in first_page)


def test_word_has_the_same_tables_and_figures_as_the_web_page(example):
    word, page = docx.Document(example / "results/report.docx"), (example / "results/report.html").read_text("utf-8")
    assert (len(word.tables), len(word.inline_shapes)) == (page.count("<table"), page.count("<img"))
    assert [cell.text for cell in word.tables[0].rows[0].cells] == ["Check", "Evidence", "Verdict"]
    assert "Method" in [paragraph.text for paragraph in word.paragraphs if paragraph.style.name == "Heading 1"]
    assert any(run.italic and run.text == "F" for paragraph in word.paragraphs for run in paragraph.runs)
    assert not re.findall(r'(?:src|href)="(?!data:|#)', page)


def test_text_stays_text(tmp_path):
    levels = ["<b>R&D</b>", "=1+1", "$a_1$ {{ x }}", "Ελλάδα *Москва*"]
    data = survey().assign(site=levels * 20, who=[f"@{i}" for i in range(80)])
    body = MODEL.replace("stress", "site*stress") + 'title: "<script>&amp; \\x01"\npaper: a4\nfigure_files: true'
    regpipe("run", write_study(tmp_path, body, data, name="wave {1} é.csv", settings="id: who"))
    out = tmp_path / "results"
    word = docx.Document(out / "report.docx")
    cells = " ".join(cell.text for table in word.tables for row in table.rows for cell in row.cells)
    assert all(level in pdf_text(out / "report.pdf") and level in cells for level in levels)
    assert "<script>" not in (out / "report.html").read_text("utf-8")
    assert word.paragraphs[0].text == "<script>&amp;"
    assert round(word.sections[0].page_width.mm) == 210
    for file in out.rglob("*.csv"):
        with file.open(encoding="utf-8-sig") as opened:
            assert not [cell for row in csv.reader(opened) for cell in row if re.match(r"[=@+]|-[^\d.]", cell)]
    figure = out / "models/main/figures/predictors"
    assert "$a_1$" in figure.with_suffix(".svg").read_text("utf-8")
    assert figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    with Image.open(figure.with_suffix(".png")) as image:
        assert image.info["dpi"] == approx((300, 300), abs=0.01)


def test_a_script_that_no_font_has_is_named(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    assert fonts.font_warning(["Größe, Ελλάδα, Москва"]) is None
    assert "Noto Sans CJK" in fonts.font_warning(["性別"])


def test_rendering_reaches_no_server_and_no_file(tmp_path):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    folder = write_study(tmp_path, MODEL + "formats: [pdf]\ndetail: brief")
    (folder / "reports/templates").mkdir(parents=True)
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (folder / "reports/templates/style.css").write_text(
            f'h1 {{background: url("http://127.0.0.1:{server.server_port}/a.png")}} h2::after {{content: "OWN"}}'
            f'h1::before {{content: url("{(folder / "secret.png").as_uri()}")}}'
        )
        Image.new("L", (30, 30)).save(folder / "secret.png")
        regpipe("run", folder)
        server.shutdown()
    with pikepdf.open(folder / "results/report.pdf") as pdf:
        assert not [
            item for item in pdf.objects if isinstance(item, pikepdf.Stream) and item.get("/Subtype") == "/Image"
        ]
    assert "OWN" in pdf_text(folder / "results/report.pdf")
    assert not asked


def test_thirty_predictors_with_long_labels_stay_inside_the_margins(tmp_path):
    data = survey(200)
    names = [f"How strongly do you agree with statement number {i} about your_work_and_family_life" for i in range(30)]
    data = data.assign(**{name: survey(200, i + 1).sleep for i, name in enumerate(names)})
    model = f"{{outcome: mood, predictors: {names}, selection: {{methods: backward, resamples: 5}}}}"
    body = f"formats: [pdf]\nmodels:\n  main: {model}"
    regpipe("run", write_study(tmp_path, body, data))
    boxes = subprocess.run(
        ["pdftotext", "-bbox", tmp_path / "results/report.pdf", "-"], capture_output=True, text=True
    ).stdout
    assert 500 < max(map(float, re.findall(r'xMax="([\d.]+)"', boxes))) <= 541


def test_outcomes_and_groups(tmp_path):
    data = survey(120)
    data.loc[0, "w"] = None
    body = "formats: [html]\nmodels:\n  main: {outcomes: [mood, w], predictors: [sleep], by: sex}"
    regpipe("run", write_study(tmp_path, body, data))
    found, page = results(tmp_path), (tmp_path / "results/report.html").read_text("utf-8")
    assert list(found) == ["main.mood", "main.mood.f", "main.mood.m", "main.w", "main.w.f", "main.w.m"]
    assert found["main.mood"]["enter"]["n"] == 119 == found["main.w.f"]["enter"]["n"] + found["main.w.m"]["enter"]["n"]
    assert page.count("Data Analysis</h") == page.count(">Regression Coefficients for Each Outcome<") == 1


def test_many_models_open_with_one_table(tmp_path):
    models = "".join(f"  model {i}/x: {{outcome: mood, predictors: [sleep, q{i % 4 + 1}]}}\n" for i in range(11))
    regpipe("run", write_study(tmp_path, "formats: [html]\nmodels:\n" + models))
    page = (tmp_path / "results/report.html").read_text("utf-8")
    first_table = page[page.index("<table") : page.index("</table>")]
    assert all(f"model {i}/x" in first_table for i in range(11))
    assert "Models of the Same Outcome in the Same Sample" in page
    assert "<img" not in page
