"""Small made-up surveys and study folders."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from regpipe.analysis.checking import check_study
from regpipe.errors import StudyError
from regpipe.stages.lazy import Stages
from regpipe.study.load import load_study
from regpipe.study.settings import fit_settings

ROOT = Path(__file__).resolve().parent.parent
REGPIPE = [sys.executable, "-m", "regpipe"]
MODEL = "models:\n  main:\n    outcome: mood\n    predictors: [sleep, stress]\n"


def survey(n=80, seed=0):
    rng = np.random.default_rng(seed)
    sleep, stress = rng.normal(7, 1.2, n).round(3), rng.integers(1, 11, n)
    site = rng.choice(["east", "north", "west"], n)
    trait = rng.normal(size=n)
    items = {f"q{i}": np.clip(np.round(3 + trait + rng.normal(0, 0.6, n)), 1, 5).astype(int) for i in (1, 2, 3, 4)}
    items["q2"] = 6 - items["q2"]
    mood = 6 + 0.9 * sleep - 0.35 * stress + 1.2 * (site == "north") + 0.5 * trait + rng.normal(0, 1, n)
    columns = {"who": [f"P{i:03}" for i in range(1, n + 1)], "sleep": sleep, "stress": stress, "mood": mood.round(3)}
    design = {"school": rng.integers(1, max(3, n // 8) + 1, n), "w": rng.uniform(0.5, 3, n).round(2)}
    return pd.DataFrame(columns | {"site": site, "sex": rng.choice(["f", "m"], n)} | items | design)


def write_study(folder, body=MODEL, data=None, *, name="data.csv", settings=""):
    """`data` is a DataFrame, text or bytes. `settings` are further keys under `data`."""
    for inner in ("config", "data/raw"):
        (folder / inner).mkdir(parents=True, exist_ok=True)
    data = survey() if data is None else data
    content = data.to_csv(index=False) if isinstance(data, pd.DataFrame) else data
    (folder / "data/raw" / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    head = f'data: {{path: "data/raw/{name}", {settings}}}\n'
    (folder / "config/config.yaml").write_text(head + body, "utf-8")
    return folder


def copy_of_regpipe(copy):
    for name in ("src", "workflow", "profiles", "reports"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("Snakefile", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


def edit(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.with_suffix(".new").write_text(text.replace(old, new), "utf-8")
    file.with_suffix(".new").replace(file)


class Pipeline(Stages):
    """The stages of a study folder's model, in memory."""

    def __init__(self, study, settings):
        self.study = study
        super().__init__(settings)
        self.cleaned  # noqa: B018

    @property
    def sample(self):
        return self.scored.sample

    @property
    def results(self):
        return self.make("results").labelled(self.study.labels)


def pipeline(folder, model="main", outcome=None, plots=False):
    study = load_study(folder).study
    settings = fit_settings(study, model, outcome or study.models[model].all_outcomes[0], folder)
    return Pipeline(study, settings | {"plots": plots, "case_data": True})


def problems(folder):
    try:
        check_study(folder)
    except StudyError as error:
        return list(error.problems)
    raise AssertionError("the study was accepted")


def refusal(folder):
    return "\n".join(problem.message for problem in problems(folder))


def regpipe(*arguments, status=0, **options):
    done = subprocess.run([*REGPIPE, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def results(folder):
    return json.loads((folder / "results/results.json").read_bytes())["models"]


def published(folder):
    files = (path for path in (folder / "results").rglob("*") if path.is_file() and ".cache" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def pdf_text(path):
    return subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, text=True, check=True).stdout


def rules():
    """The text of each, by its name."""
    text = "".join(file.read_text("utf-8") for file in sorted((ROOT / "workflow/rules").glob("*.smk")))
    return {rule.partition(":")[0]: rule for rule in re.split(r"^rule ", text, flags=re.MULTILINE)[1:]}
