import getpass
import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from urllib.parse import unquote

import pandas as pd
import pytest
from archives import members, repacked

from regpipe.archive.compare import Comparison
from regpipe.archive.releases import EARLIER_RELEASES
from regpipe.archive.verify import VerificationError, verify_archive
from support import ROOT, regpipe, results, survey, write_study

STUDY = """formats: [html]
exclude:
  No consent: consent != Yes
  P007 withdrew: who in [P007, P009]
  Staff: email == p11@example.org
variables: {email: {label: Address}, income: {missing_codes: [-99]}}
scales:
  calm: {items: q1 to q4, range: [1, 5], reverse: q2, missing_codes: ["2,3"]}
  unused: {items: [w], range: [0, 9]}
models:
  main:
    outcome: mood
    predictors: [income, calm, site]
    cluster: school
    bootstrap: 100
    exclude: {Stressed: stress > 9}
    validation: {data: data/raw/second.csv}
  simple: {outcome: mood, predictors: [sleep], predict: data/raw/second.csv, skip_rows: {predict: 2}}
  itself: {outcome: mood, predictors: [sleep], predict: data/raw/data.csv, exclude: {Pilot: row number == 20}}
"""


def people(n, seed):
    data = survey(n, seed).assign(consent=["No", *["Yes"] * (n - 1)], email=[f"p{i}@example.org" for i in range(n)])
    amounts = [20_500 + 700 * person for person in range(n - 2)]
    data["income"] = [-99, -99, *(f"{amount:,}".replace(",", ".") for amount in amounts)]
    data["q1"] = ["2,3", *data.q1[1:]]
    return data.assign(school=data.school.map("Saint Mary {}".format), site=data.site.replace("east", "=east"))


def study_folder(folder, mode):
    write_study(
        folder,
        STUDY + f"archive: {{data: {mode}}}",
        people(90, 0).to_csv(index=False, sep=";", decimal=","),
        settings="id: who",
    )
    second = people(30, 1).assign(who=[*range(29), "P009"], email="")
    second.to_csv(folder / "data/raw/second.csv", index=False, sep=";", decimal=",")
    return folder


@pytest.fixture(scope="module")
def used(tmp_path_factory):
    folder = study_folder(tmp_path_factory.mktemp("used"), "used")
    said = regpipe("archive", folder)
    reasons = "excluded, excluded_from_model_1, excluded_from_model_3"
    assert f"data.csv: row, {reasons}, sleep, mood, site, q1, q2, q3, q4, school, income\n" in said
    return folder / "results/archive.zip"


def assert_names_nobody(files, folder):
    secrets = ["P00", "P01", "example.org", "Saint Mary", str(folder), str(ROOT), f"/{getpass.getuser()}/"]
    for name, content in files.items():
        if not name.endswith((".png", ".html")):  # base64 spells anything by chance
            assert not [secret for secret in secrets if secret.encode() in content], name
    page = files["results/report.html"].decode()
    without_pictures = "".join(piece.partition('"')[2] for piece in page.split("base64,"))
    assert not [secret for secret in secrets if secret in without_pictures]


def test_the_default_archive_names_nobody_and_keeps_every_number(used):
    files = members(used)
    folder = used.parent.parent
    assert_names_nobody(files, folder)
    data = pd.read_csv(io.BytesIO(files["data/raw/data.csv"])).set_index("row")
    assert data.loc[1].dropna().to_dict() == {"excluded": "Rule 1 No consent"}
    assert data.loc[7].dropna().to_dict() == {"excluded": "Rule 2 withdrew"}
    assert data[data.excluded_from_model_1.notna()].q1.isna().all()
    archived = json.loads(files["results/results.json"])["models"]
    assert all(archived["main"][key] == results(folder)["main"][key] for key in ("enter", "bootstrap", "validation"))
    assert hashlib.sha256((folder / "data/raw/data.csv").read_bytes()).hexdigest() in files["README.md"].decode()
    assert "who in \\[…\\]" in files["README.md"].decode()
    assert "Verified" in regpipe("verify", used)


def test_the_crate_lists_every_file(used):
    files = members(used)
    graph = {entity["@id"]: entity for entity in json.loads(files["ro-crate-metadata.json"])["@graph"]}
    listed = {unquote(part["@id"]) for part in graph["./"]["hasPart"]}
    assert listed == files.keys() - {"ro-crate-metadata.json", "SHA256SUMS"}
    assert {"name", "description", "datePublished", "license"} <= graph["./"].keys()


def test_another_folder_gives_the_same_archive(used, tmp_path):
    folder = study_folder(tmp_path / "else {where}", "used")
    regpipe("archive", folder, "--", "--cores", "1", env=os.environ | {"TZ": "Asia/Tokyo"})
    assert (folder / "results/archive.zip").read_bytes() == used.read_bytes()


@pytest.mark.parametrize(
    ("name", "old", "new", "new_checksums", "message"),
    [
        ("data/raw/data.csv", b"north", b"west", False, "data.csv. does not match its checksum"),
        ("results/report.html", b"Method", b"Mothed", False, "does not match its checksum"),
        ("data/raw/data.csv", b"north", b"west", True, "coefficients.site.north..b is"),
        ("results/results.json", b'"analysed": ', b'"analysed": 1', True, "main.sample.analysed is 1"),
        ("config/config.yaml", b"data/raw/data-2", b"../second", True, "no place for data"),
    ],
)
def test_a_change_fails_verification(used, tmp_path, name, old, new, new_checksums, message):
    files = members(used)
    files[name] = files[name].replace(old, new, 5)
    with pytest.raises(VerificationError, match=message):
        verify_archive(repacked(tmp_path / "a.zip", files, new_checksums=new_checksums))


def test_names_that_leave_the_folder_and_broken_files_fail(used, tmp_path):
    escaping = repacked(tmp_path / "a.zip", members(used) | {"../escaped": b""}, new_checksums=True)
    assert "not a safe name" in regpipe("verify", escaping, status=1)
    (tmp_path / "b.zip").write_bytes(used.read_bytes()[:5000])
    assert "damaged" in regpipe("verify", tmp_path / "b.zip", status=1)


def test_verify_runs_nothing_from_the_archive_and_names_other_versions(used, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    files = members(used)
    files |= dict.fromkeys(["Snakefile", "numpy.py", "software/Snakefile", "software/workflow/scripts/read.py"], trap)
    files["reports/templates/method.j2"] = b"{{ 1 / 0 }}"
    files["regpipe-archive.json"] = files["regpipe-archive.json"].replace(b'"scipy": "', b'"scipy": "0.')
    said = verify_archive(repacked(tmp_path / "a.zip", files, new_checksums=True))
    assert "Verified" in said and "scipy was 0." in said
    assert not (tmp_path / "ran").exists()


def test_an_archive_of_format_1_still_verifies():
    """The example's archive, cut down to its study file, data and results. It is never to be made again."""
    assert "Verified" in verify_archive(ROOT / "tests/archive/format-1.zip")


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0", "0.3.0"])
def test_an_earlier_release_may_lack_only_the_keys_added_since(release):
    pair = {"alpha": 0.5, "omega": None, "spearman_brown": 0.6, "reasons": {"omega": "two_items"}}
    weighted = pair | {"reasons": {"ci_low": "complex_design", "omega": "two_items"}}
    old = {"pair": {"alpha": 0.5}, "weighted": {"reasons": {"ci_low": "complex_design"}}}
    new = {"pair": pair, "weighted": weighted, "omega": pair}
    found = Comparison().differences(old, new, ("models", "main", "scales"))
    unexplained = [each.path[3:] for each in found if not EARLIER_RELEASES[release].lacks(each.path)]
    assert unexplained == [("weighted", "alpha"), ("omega",)]
    exclusion = ("models", "main", "sample", "exclusions", 0)
    assert [EARLIER_RELEASES[release].lacks((*exclusion, key)) for key in ("reason", "count")] == [True, False]


def test_an_archive_without_data(tmp_path):
    folder = study_folder(tmp_path, "none")
    regpipe("archive", folder)
    archive = folder / "results/archive.zip"
    originals = sorted((folder / "data/raw").iterdir())
    files = members(archive)
    assert_names_nobody(files, folder)
    per_case = ("cases.csv", "scored.csv", "predictions.csv", "first-rows.csv")
    assert not [name for name in files if name.startswith("data/") or name.endswith(per_case)]
    assert "Verified" in verify_archive(archive, originals)
    # Left out: no consent, a skipped row and P009; and no consent, P007, P009, the staff member and the pilot.
    assert [results(folder)[model]["predicted"]["skipped"] for model in ("simple", "itself")] == [3, 5]
    with pytest.raises(VerificationError, match="Add --data FILE"):
        verify_archive(archive)
    originals[0].write_bytes(originals[0].read_bytes() + b"\n")
    with pytest.raises(VerificationError, match="does not match the checksum of the original"):
        verify_archive(archive, originals)


def test_a_raw_archive_holds_the_files_as_they_are(tmp_path):
    folder = study_folder(tmp_path, "raw")
    (folder / "reports/templates").mkdir(parents=True)
    (folder / "reports/templates/style.css").write_text("h1 {color: navy}")
    assert "email" in regpipe("archive", folder)
    files = members(folder / "results/archive.zip")
    for name in ("data/raw/data.csv", "config/config.yaml", "reports/templates/style.css", "results/results.json"):
        assert files[name] == (folder / name).read_bytes()
    assert "Verified" in verify_archive(folder / "results/archive.zip")


def test_the_examples_from_a_wheel_in_a_new_environment(tmp_path):
    """The libraries are borrowed from this environment, to keep the test short."""
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    home = tmp_path / "my {env} é"
    venv.create(home)
    (packages,) = home.glob("lib/python*/site-packages")
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert not [name for name in wheel.namelist() if "bfi" in name]
        wheel.extractall(packages)
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    def installed(*arguments):
        done = subprocess.run([home / "bin/python", *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert str(packages) in installed("-c", "from regpipe.resources import ROOT; print(ROOT)")
    installed("-m", "regpipe", "init", "nuts", "--example")
    shutil.copytree(ROOT / "examples/bfi", tmp_path / "bfi", ignore=shutil.ignore_patterns("results", ".snakemake"))
    assert "F(6, 177) = 9.29" in installed("-m", "regpipe", "run", "nuts")
    for study in ("nuts", "bfi"):
        installed("-m", "regpipe", "archive", study)
        assert "Verified" in installed("-m", "regpipe", "verify", f"{study}/results/archive.zip")


def test_shapiro_wilks_w_may_differ_as_its_approximations_do():
    def differs(test, change):
        old, new = ({test: {"statistic": 0.9 * (1 + share)}} for share in (0, change))
        return bool(list(Comparison().differences(old, new)))

    assert not differs("shapiro_wilk", 1e-6)
    assert differs("shapiro_wilk", 1e-4)
    assert differs("breusch_pagan", 1e-6)
