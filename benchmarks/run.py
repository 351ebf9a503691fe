"""Times regpipe's features on made-up data, through the library and the command line.

Usage: python benchmarks/run.py [WORD ...]    runs the cases whose names hold any of the words; by default, all.
"""

import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

from regpipe import regress

REGPIPE = [sys.executable, "-m", "regpipe"]
WRITERS = {
    "csv": lambda data, path: data.to_csv(path, index=False),
    "txt": lambda data, path: data.to_csv(path, index=False, sep=";", decimal=","),
    "parquet": pd.DataFrame.to_parquet,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xlsx": lambda data, path: data.to_excel(path, index=False),
}


def made_up(rows, predictors):
    """Every third predictor matters."""
    rng = np.random.default_rng(rows + predictors)
    x = rng.normal(size=(rows, predictors)).round(3)
    data = pd.DataFrame(x, columns=[f"x{i}" for i in range(predictors)])
    y = x[:, ::3].sum(axis=1) * 0.2 + rng.normal(size=rows)
    return data.assign(y=y.round(3), g=rng.integers(50, size=rows))


def names(count):
    return [f"x{i}" for i in range(count)]


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_seconds(action):
    return np.median([seconds(action) for _ in range(3)])


def library(rows, predictors, stage, **keys):
    data = made_up(rows, predictors)
    return median_seconds(lambda: getattr(regress(data, "y", names(predictors), **keys), stage))


def few_clusters(rows, predictors):
    data = made_up(rows, predictors).eval("g = g % 12")
    return median_seconds(lambda: regress(data, "y", names(predictors), cluster="g").enter)


def reliability(rows, items):
    """The whole description of a sample with one scale, whose items share one factor."""
    data = made_up(rows, items + 1)
    data[names(items)] = data[names(items)].add(data[f"x{items}"], axis=0).round()
    scales = {"scale": {"items": names(items), "range": [-20, 20]}}
    return median_seconds(lambda: regress(data, "y", "scale", scales=scales).description)


def frequency_weights():
    with tempfile.TemporaryDirectory() as name:
        study(Path(name), 50, 5, names(5), model="weights: {column: count, kind: frequency}")
        made_up(50, 5).assign(count=190_000).to_csv(Path(name, "data.csv"), index=False)
        return command("run", name)


def command(*arguments):
    return seconds(lambda: subprocess.run([*REGPIPE, *arguments], check=True, capture_output=True))


def study(folder, rows, columns, used, suffix="csv", *, model="", top="", models=1):
    (folder / "config").mkdir()
    WRITERS[suffix](made_up(rows, columns), folder / f"data.{suffix}")
    entries = "".join(f"  m{i}: {{outcome: y, predictors: [{', '.join(used)}], {model}}}\n" for i in range(models))
    text = f"data: {{path: data.{suffix}}}\nvariables: {{g: {{type: categorical}}}}\n{top}\nmodels:\n{entries}"
    (folder / "config/config.yaml").write_text(text)


def cli(*shape, commands=("run",), **options):
    """The time of the last of the commands."""
    with tempfile.TemporaryDirectory() as name:
        study(Path(name), *shape, **options)
        times = [command(verb, f"{name}/results/archive.zip" if verb == "verify" else name) for verb in commands]
        return times[-1]


def wait_for(words, process):
    for line in process.stderr:
        if words in line:
            return
    raise RuntimeError(f"regpipe ended before it said {words!r}")


def watch():
    """From saving a changed model of the example to the new report.html."""
    with tempfile.TemporaryDirectory() as name:
        command("init", name, "--example")
        file = Path(name, "config/config.yaml")
        original = file.read_text()
        times = []
        watching = [*REGPIPE, "watch", name]
        with subprocess.Popen(watching, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
            for dropped in ("Price, ", "Quality, ", "LocGrown, ", "PrepEase, ", ", Taste"):
                wait_for("Watching", run)
                file.write_text(original.replace(dropped, ""))
                times.append(seconds(lambda: wait_for("is ready", run)))
            run.send_signal(signal.SIGINT)
        return np.median(times)


CASES = {
    "library: backward, 50 predictors, 10,000 cases": partial(
        library, 10_000, 50, "selection", selection={"methods": "backward"}
    ),
    "library: subsets, 20 predictors, 2,000 cases": partial(
        library, 2000, 20, "selection", selection={"methods": "subsets"}
    ),
    "library: 5,000 resamples, 10 predictors, 2,000 cases": partial(library, 2000, 10, "bootstrap", bootstrap=5000),
    "library: influence, 20 predictors, 100,000 cases": partial(library, 100_000, 20, "influence"),
    "library: influence, 20 predictors, 1,000,000 cases": partial(library, 1_000_000, 20, "influence"),
    "library: 10 folds, 20 predictors, 1,000,000 cases": partial(
        library, 1_000_000, 20, "validation", validation={"folds": 10}
    ),
    "library: 12 clusters, 20 predictors, 100,000 cases": partial(few_clusters, 100_000, 20),
    "library: alpha and omega, 10 items, 2,000 cases": partial(reliability, 2000, 10),
    "library: alpha and omega, 100 items, 100,000 cases": partial(reliability, 100_000, 100),
    "check: 200 rows": partial(cli, 200, 20, names(6), commands=["check"]),
    **{f"run: {suffix}, 50,000 rows, 22 columns": partial(cli, 50_000, 20, names(6), suffix) for suffix in WRITERS},
    "run: 2,000 unused columns, 5,000 rows": partial(cli, 5000, 2006, names(6)),
    "run: 100 predictors, 10,000 rows": partial(cli, 10_000, 100, names(100)),
    "run: a 50-level category, 10,000 rows": partial(cli, 10_000, 5, [*names(5), "g"]),
    "run: backward, 50 predictors, 10,000 rows": partial(
        cli, 10_000, 50, names(50), model="selection: {methods: backward}"
    ),
    "run: subsets, 20 predictors, 2,000 rows": partial(cli, 2000, 20, names(20), model="selection: {methods: subsets}"),
    "run: bootstrap and folds, 2,000 rows": partial(
        cli, 2000, 10, names(10), model="bootstrap: 5000, validation: {folds: 10}"
    ),
    "run: 50 rows that count 9.5 million cases": frequency_weights,
    "run: DOCX alone, 2,000 rows": partial(cli, 2000, 10, names(10), top="formats: [docx]"),
    "run: 50 models": partial(cli, 1000, 5, names(5), models=50),
    "run: 200 models": partial(cli, 1000, 5, names(5), models=200),
    "archive: 100,000 rows": partial(cli, 100_000, 20, names(6), commands=["run", "archive"]),
    "verify: 100,000 rows": partial(cli, 100_000, 20, names(6), commands=["archive", "verify"]),
    "watch: a changed model to report.html": watch,
}

if __name__ == "__main__":
    for case, measure in CASES.items():
        if not sys.argv[1:] or any(word in case for word in sys.argv[1:]):
            print(f"| {case} | {measure():.2f} |", flush=True)
