"""Times what ten computed variables and a join add to a run, and to the library.

Usage: python benchmarks/preparation.py [ROWS ...]    by default 10,000, 250,000 and a million.

The plain study reads the same main file, and fits as many of its columns as they stand, to the same cases.
"""

import json
import shutil
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from run import command, median_seconds

from regpipe import regress

ROUNDS = 9
ITEMS = [f"q{number}" for number in range(1, 6)]
COMPUTE = {
    "bmi": "weight / (height / 100)^2",
    "heavy": "band(bmi, 25, 30)",
    "change": "after - before",
    "quiz": "first(quiz_a, quiz_b)",
    "log_visits": "log(visits + 1)",
    "cat_owner": "has(pets, 2)",
    "spread": "sd(q1 to q5)",
    "z_income": "z(income)",
    "peers": "group_mean(before, school)",
    "age": "years(born, 2027-01-01)",
}
PLAIN = ["weight", "height", "before", "after", "visits", *ITEMS]


def made_up(rows):
    """The main file, and another with nineteen in twenty of its people, in another order."""
    rng = np.random.default_rng(rows)
    main = pd.DataFrame({"pid": [f"R_{number:012x}" for number in rng.permutation(rows) * 7919]})
    main[["weight", "height", "before", "after", "y"]] = rng.normal([75, 170, 50, 52, 0], 9, (rows, 5)).round(1)
    main[[*ITEMS, "visits", "quiz_a"]] = rng.integers(1, 6, (rows, 7))
    main["quiz_b"] = main.quiz_a.where(rng.random(rows) < 0.5)
    main["quiz_a"] = main.quiz_a.where(main.quiz_b.isna())
    main["pets"] = rng.choice(["1", "2", "1,2", "2,3", "1,3", "1,2,3"], rows)
    main["school"] = rng.integers(rows // 50, size=rows)
    panel = main[["pid"]].assign(income=rng.lognormal(10, 0.5, rows).round())
    panel["born"] = (np.datetime64("1950-01-01") + rng.integers(20_000, size=rows)).astype(str)
    panel = panel.sample(frac=0.95, random_state=1)
    main["visits"] = main.visits.astype("Int64").where(main.index.isin(panel.index))
    return main, panel


def run_seconds(folder, is_prepared):
    data = {"path": "main.csv", "id": "pid"} | ({"join": "panel.csv"} if is_prepared else {})
    model = {"outcome": "y", "predictors": list(COMPUTE) if is_prepared else PLAIN}
    keys = {"data": data, "compute": COMPUTE if is_prepared else {}, "formats": "pdf", "models": {"main": model}}
    (folder / "config/config.yaml").write_text(json.dumps(keys))
    shutil.rmtree(folder / "results", ignore_errors=True)
    return command("run", folder)


def peak_megabytes(action):
    """Of numpy's arrays and Python's objects."""
    tracemalloc.start()
    action()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def measure(rows):
    main, panel = made_up(rows)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "config").mkdir()
        main.to_csv(folder / "main.csv", index=False)
        panel.to_csv(folder / "panel.csv", index=False)
        runs = np.array([[run_seconds(folder, is_prepared) for is_prepared in (False, True)] for _ in range(ROUNDS)])

    def prepared():
        return regress(main, "y", list(COMPUTE), id="pid", compute=COMPUTE, join={"data": panel})

    added = median_seconds(prepared) - median_seconds(lambda: regress(main, "y", PLAIN, id="pid"))
    low, middle, high = np.quantile(runs[:, 1] - runs[:, 0], [0.25, 0.5, 0.75])
    of_a_run = f"{np.median(runs[:, 0]):.2f} s | {middle:.2f} s ({low:.2f} to {high:.2f})"
    return f"| {rows:,} | {of_a_run} | {added:.2f} s | {peak_megabytes(prepared):.0f} MB |"


if __name__ == "__main__":
    for rows in map(int, sys.argv[1:] or [10_000, 250_000, 1_000_000]):
        print(measure(rows), flush=True)
