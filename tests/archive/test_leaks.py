"""Everything private here holds a marked word, and no published file may."""

import io
import json
import re

import docx
import pandas as pd
import pytest
from archives import members

from regpipe.archive.verify import verify_archive
from support import edit, pdf_text, regpipe, results, survey, write_study

STUDY = """exclude:
  Withdrew: email in [zebra4@example.org, zebra5@example.org]
  Knows us: remark == "a friend of Dr Okapi"
variables:
  age: {replace: {"forty, like my twin Tapir": 40}, missing_codes: ["ask Ocelot"]}
  gender:
    recode: {woman: woman, man: man, "Wombat of flat 3": null, "a Gazelle really": woman}
  notes: {replace: {Pangolin: none}}
  q1: {label: Calm at home}
scales:
  calm:
    items: q1 to q4
    range: [1, 5]
    reverse: q2
    missing_codes: ["off sick with Lemur"]
models:
  main:
    outcome: mood
    predictors: [age, gender, calm]
    cluster: clinic
    order: started
    predict: [{age: 40, gender: a Gazelle really, calm: 12}]
  item: {outcome: mood, predictors: [q1, sleep], exclude: {Pilot: clinic == Ibex 3}}
"""
SECRETS = re.compile(r"zebra|okapi|tapir|ocelot|wombat|gazelle|pangolin|lemur|ibex|quokka|2026-03|10:\d\d:\d\d", re.I)


def private_study(folder, keys=""):
    data = survey(200).astype({"q3": object})
    data["email"] = [f"zebra{number}@example.org" for number in [*range(199), 0]]
    data["age"] = ["forty, like my twin Tapir", "ask Ocelot", *(20 + number % 45 for number in range(198))]
    data["gender"] = [*["woman", "man"] * 99, "Wombat of flat 3", "a Gazelle really"]
    data["remark"] = [*[""] * 9, "a friend of Dr Okapi", *[""] * 190]
    data["notes"] = ["Pangolin", *[""] * 199]
    data["clinic"] = [f"Ibex {number % 40}" for number in range(200)]
    data["started"] = pd.date_range("2026-03-01 10:00:01", periods=200, freq="7s")[::-1]
    data.loc[20, "q3"] = "off sick with Lemur"
    data.loc[30, ["mood", "age"]] = 60, 64
    write_study(folder, STUDY + keys, data, settings="id: email")
    (folder / "reports/templates").mkdir(parents=True)
    (folder / "reports/templates/addresses.txt").write_text("Quokka, 4 High Street")
    return folder


def words(name, content, scratch):
    if name.endswith(".pdf"):
        (scratch / "read.pdf").write_bytes(content)
        return pdf_text(scratch / "read.pdf")
    if name.endswith(".docx"):
        return docx.Document(io.BytesIO(content)).element.xml
    return "" if name.endswith(".png") else re.sub(r"base64,[^\"')]+", "", content.decode(errors="replace"))


def leaks(files, scratch):
    found = {name: SECRETS.search(words(name, content, scratch)) for name, content in files.items()}
    return {name: secret[0] for name, secret in found.items() if secret}


def documents(folder):
    files = [*(folder / "results").glob("report.*"), folder / "results/summary.txt"]
    files += (folder / "results/models").glob("*/*/*")
    return {str(file): file.read_bytes() for file in files}


@pytest.fixture(scope="module")
def archived(tmp_path_factory):
    folder = private_study(tmp_path_factory.mktemp("private"), "detail: full")
    regpipe("run", folder)
    regpipe("archive", folder)
    return folder


def test_documents_name_cases_by_row_and_quote_nobody(archived, tmp_path):
    assert len(documents(archived)) > 20
    assert leaks(documents(archived), tmp_path) == {}
    assert "Case 31" in pdf_text(archived / "results/report.pdf").replace("case", "Case").replace("Cases", "Case")


def test_the_files_for_the_researcher_keep_the_ids(archived):
    assert "zebra30@example.org" in (archived / "results/models/main/cases.csv").read_text("utf-8")
    assert "zebra30@example.org" in json.dumps(results(archived)["main"]["influence"])


def test_documents_print_them_on_request(tmp_path):
    folder = private_study(tmp_path, "identify: reports\nformats: [html]")
    regpipe("run", folder)
    page = (folder / "results/report.html").read_text("utf-8")
    assert [word for word in ("zebra30@example.org", "zebra4@example.org", "Ocelot") if word not in page] == []


def test_the_default_archive_holds_cleaned_values_and_ranks(archived, tmp_path):
    files = members(archived / "results/archive.zip")
    assert leaks(files, tmp_path) == {}
    data = pd.read_csv(io.BytesIO(files["data/raw/data.csv"])).set_index("row")
    assert (data.age[1], data.gender[200]) == (40, "woman")
    assert data.started.dropna().tolist() == list(range(197, 0, -1))
    assert data.person[1] == data.person[200] != data.person[2]
    assert "Verified" in verify_archive(archived / "results/archive.zip")


def test_an_archive_without_data_quotes_nobody(tmp_path):
    folder = private_study(tmp_path / "study", "formats: [html]\narchive: {data: none}")
    regpipe("archive", folder)
    assert leaks(members(folder / "results/archive.zip"), tmp_path) == {}
    assert "Verified" in verify_archive(folder / "results/archive.zip", [folder / "data/raw/data.csv"])


def test_asking_for_ids_in_the_reports_does_not_put_them_in_the_archive(tmp_path):
    folder = private_study(tmp_path / "study", "formats: [html]\nidentify: reports")
    edit(folder / "config/config.yaml", "    cluster: clinic\n", "")
    regpipe("archive", folder)
    assert leaks(members(folder / "results/archive.zip"), tmp_path) == {}
