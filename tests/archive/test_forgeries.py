"""Archives that were changed and given new checksums."""

import hashlib
import io
import json

import docx
import pytest
from archives import members, repacked

from regpipe import __version__
from regpipe.archive.verify import VerificationError, verify_archive
from support import MODEL, ROOT, edit, regpipe, results, survey, write_study


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    folder = write_study(tmp_path_factory.mktemp("honest"), MODEL)
    regpipe("archive", folder)
    return folder


@pytest.fixture
def files(honest):
    return members(honest / "results/archive.zip")


def faults(files, tmp_path):
    with pytest.raises(VerificationError) as refusal:
        verify_archive(repacked(tmp_path / "forged.zip", files, new_checksums=True))
    return str(refusal.value)


def false_slope(files, honest):
    """The same false slope in a table, the page and the manuscript. Gives their names."""
    slope = results(honest)["main"]["enter"]["coefficients"]["sleep"]["b"]
    true = f"{slope:.2f}"
    false = f"{slope + 7:.2f}"
    changed = [name for name in files if "/tables/coefficients" in name] + ["results/report.html"]
    for name in changed:
        files[name] = files[name].replace(true.encode(), false.encode())
    manuscript = docx.Document(io.BytesIO(files["results/report.docx"]))
    for text in manuscript.element.xpath("//w:t"):
        text.text = text.text.replace(true, false)
    saved = io.BytesIO()
    manuscript.save(saved)
    files["results/report.docx"] = saved.getvalue()
    return [*changed, "results/report.docx"]


def test_false_tables_and_reports(files, honest, tmp_path):
    changed = false_slope(files, honest)
    said = faults(files, tmp_path)
    assert len(changed) == 3
    assert [name for name in changed if name not in said] == []


def test_false_numbers_are_found_even_in_an_archive_of_other_code(files, honest, tmp_path):
    changed = false_slope(files, honest)
    files["software/Snakefile"] += b"\n"
    said = faults(files, tmp_path)
    assert [name for name in changed if name not in said] == []


def test_true_numbers_in_other_words_are_no_fault(tmp_path):
    folder = write_study(tmp_path, MODEL + "formats: [html]", survey(2101))
    regpipe("archive", folder)
    files = members(folder / "results/archive.zip")
    checks = "results/models/main/tables/checks.csv"
    files[checks] += f'Fit,"AIC was {results(folder)["main"]["enter"]["aic"]:,.4f}",Enough\n'.encode()
    files["results/report.html"] = files["results/report.html"].replace(b"doi.org/", b"doi.org/\n")
    files["software/Snakefile"] += b"\n"
    assert "Verified" in verify_archive(repacked(tmp_path / "reworded.zip", files, new_checksums=True))


def test_a_false_sentence_figure_case_and_pdf_and_a_file_too_many_or_few(files, tmp_path):
    other = write_study(tmp_path / "other", MODEL + "formats: [pdf]")
    edit(other / "data/raw/data.csv", "P001,7", "P001,9")
    regpipe("run", other)
    first, second = [name for name in files if name.endswith(".png")][:2]
    missing = next(name for name in files if "/tables/" in name)
    files |= {
        "results/report.html": files["results/report.html"].replace(b"with higher mood", b"with lower mood"),
        "results/report.pdf": (other / "results/report.pdf").read_bytes(),
        "results/models/main/cases.csv": (other / "results/models/main/cases.csv").read_bytes(),
        "results/models/main/tables/extra.csv": b"b\n1\n",
        first: files[second],
    }
    del files[missing]
    said = faults(files, tmp_path)
    named = ["report.html", "report.pdf", "cases.csv", "extra.csv", first, missing]
    assert [name for name in named if name not in said] == []


@pytest.mark.parametrize("release", [None, "0.1.0"])
def test_an_emptied_results_file(files, tmp_path, release):
    stored = json.loads(files["results/results.json"])
    stored["models"]["main"] = {}
    stored["software"]["regpipe"] = release or stored["software"]["regpipe"]
    files["results/results.json"] = json.dumps(stored).encode()
    assert "models.main.enter" in faults(files, tmp_path)


def test_an_archive_of_0_1_0_verifies_and_its_corrections_are_listed():
    """Made by that release from a study with faults since mended, and cut down. It is never to be made again."""
    said = verify_archive(ROOT / "tests/archive/release-0.1.0.zip")
    assert "Verified" in said
    assert "Verdict corrected since" in said and f"regpipe {__version__} would change" in said


def test_an_archive_of_0_1_0_says_where_this_release_would_stop(tmp_path):
    files = members(ROOT / "tests/archive/release-0.1.0.zip")
    original = files["data/raw/data.csv"]
    changed = original.replace(b"\nP2,", b"\nTotal,")
    files["data/raw/data.csv"] = changed
    old_digest, new_digest = (hashlib.sha256(data).hexdigest().encode() for data in (original, changed))
    files["results/results.json"] = files["results/results.json"].replace(old_digest, new_digest)
    said = verify_archive(repacked(tmp_path / "total.zip", files, new_checksums=True))
    assert "would stop at this study, at line 1: Data row 3 looks like a row of totals" in said


def test_a_false_number_in_an_archive_of_0_1_0(tmp_path):
    files = members(ROOT / "tests/archive/release-0.1.0.zip")
    stored = json.loads(files["results/results.json"])
    stored["models"]["main"]["enter"]["coefficients"]["treated"]["p"] /= 2
    files["results/results.json"] = json.dumps(stored).encode()
    assert "coefficients.treated.p" in faults(files, tmp_path)
