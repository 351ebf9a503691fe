"""The manual's examples run, and the code keeps to the architecture that it describes."""

import ast
import os
import re
import shlex
import shutil
from textwrap import dedent

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from regpipe.analysis.checking import check_study
from regpipe.resources import PACKAGE
from regpipe.study import schema
from support import MODEL, ROOT, copy_of_regpipe, edit, regpipe, results, rules, survey, write_study

LAYERS = [
    "study",
    "numerics",
    "data",
    "draft",
    "inference",
    "models",
    "selection",
    "resampling",
    "probes",
    "describing",
    "diagnostics",
    "verdicts",
    "stages",
    "analysis",
    "report",
    "render",
    "engine",
    "archive",
    "commands",
]


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    assert found
    return found


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_tutorial(checkout):
    for line in "".join(examples("tutorial.md", "console")).splitlines():
        said = regpipe(*shlex.split(line.removeprefix("$ regpipe ")))
    assert "Verified" in said
    assert (checkout / "mine/results/report.pdf").exists()


def test_the_study_file_example(checkout):
    (checkout / "config").mkdir()
    (checkout / "config/config.yaml").write_text(examples("study-file.md", "yaml")[0])
    assert check_study(checkout)["main"].excluded == 2


def test_the_computed_example(checkout):
    (checkout / "config").mkdir()
    (checkout / "config/config.yaml").write_text(examples("computing.md", "yaml")[0])
    answers = pd.read_csv("data/raw/nuts.csv").loc[:, "price_chestnut":"quality_walnut"]
    assert check_study(checkout)["main"].excluded == (answers.std(axis=1, skipna=False) == 0).sum()


def test_the_library_example(checkout, capsys):
    exec(examples("library.md", "python")[0], {})
    assert "f_change=" in capsys.readouterr().out


def test_the_stage_that_the_manual_adds(tmp_path):
    copy = copy_of_regpipe(tmp_path / "copy")
    stage, view = map(dedent, examples("architecture.md", "python"))
    (copy / "src/regpipe/stages/analyses/typical_error.py").write_text(stage)
    (copy / "src/regpipe/report/views/results/typical_error.py").write_text(view)
    (copy / "reports/templates/results/typical_error.j2").write_text(examples("architecture.md", "jinja")[0])
    rule = dedent(examples("architecture.md", "snakemake")[0])
    edit(copy / "workflow/rules/statistics.smk", "rule gather:", f"{rule}\n\nrule gather:")
    gathered = 'groups=if_made_by("groups"),'
    edit(copy / "workflow/rules/statistics.smk", gathered, f'{gathered} typical_error=made_by("typical_error"),')
    with (copy / "reports/templates/results.j2").open("a") as order:
        order.write('{{ part("results/typical_error") }}')

    folder = write_study(tmp_path / "study", MODEL + "    by: sex\nformats: html\ndetail: brief")
    assert "Sizing the errors (main)" in regpipe("run", folder, env=os.environ | {"PYTHONPATH": str(copy / "src")})
    data = survey()
    for name, rows in {"main": data, "main.f": data[data.sex == "f"]}.items():
        expected = smf.ols("mood ~ sleep + stress", rows).fit().resid.abs().median()
        assert results(folder)[name]["typical_error"] == pytest.approx(expected)
    sentence = f"predicted to within {results(folder)['main']['typical_error']:.2f}."
    assert sentence in (folder / "results/report.html").read_text("utf-8")


def test_the_picture_of_the_rules_has_every_rule():
    drawn = re.findall(r"<text [^>]+>(\w+)</text>", (ROOT / "docs/images/rules.svg").read_text("utf-8"))
    assert set(drawn) == set(rules()) - {"exhibit"}


def test_every_key_is_documented():
    page = (ROOT / "docs/study-file.md").read_text("utf-8")
    sections = [kind for kind in vars(schema).values() if isinstance(kind, type) and issubclass(kind, schema.Section)]
    assert [key for kind in sections for key in kind.model_fields if not re.search(rf"[`{{ ]{key}[`:]", page)] == []


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_point_one_way(layer):
    nodes = [node for file in (PACKAGE / layer).rglob("*.py") for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    imported = {
        node.module.split(".")[1]
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("regpipe.")
    }
    assert not imported & set(LAYERS[LAYERS.index(layer) + 1 :])
