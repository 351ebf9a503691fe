"""The manual's examples run, and the code keeps to the architecture that it describes."""

import ast
import re
import shlex
import shutil

import pytest

from regpipe.analysis.checking import check_study
from regpipe.resources import PACKAGE
from regpipe.study import schema
from support import ROOT, regpipe

LAYERS = [
    "study",
    "data",
    "draft",
    "numerics",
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


def test_the_library_example(checkout, capsys):
    exec(examples("library.md", "python")[0], {})
    assert "f_change=" in capsys.readouterr().out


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
