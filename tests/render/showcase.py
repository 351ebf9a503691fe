"""Two made-up studies that between them have every kind of table and figure."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from support import regpipe, results, survey, write_study

QUESTION = "On an ordinary night in the past four weeks, for about how many hours did you sleep?"
OUTLIER = "P141"
NO_ANSWER = 99
LABELS = {"sleep": "Sleep", "stress": "Stress", "mood": "Mood", "site": "Site", "sex": "Sex", "pay": "Pay"}
NEW_CASES = [
    {"sleep": 7, "stress": 3, "Trait": 12, "site": "east"},
    {"sleep": 14, "stress": 5, "Trait": 9, "site": "west"},
]

_MEASURES = f"""
exclude: {{Pilot: "who in [P001, P002]"}}
variables:
  sleep: {{column: "{QUESTION}", label: Sleep, missing_codes: [{NO_ANSWER}]}}
  stress: {{label: Stress}}
  mood: {{label: Mood}}
  site: {{label: Site}}
  sex: {{label: Sex}}
  pay: {{label: Pay}}
"""

FULL = f"""{_MEASURES}
identify: reports
figure_files: true
scales:
  Trait: {{items: [q1 to q4], range: [1, 5], reverse: [q2]}}
models:
  main:
    outcome: mood
    blocks: {{Basics: [sleep, stress, Trait, site], Extras: ["sleep:stress", "stress^2"]}}
    compare: [[sleep, Trait]]
    bootstrap: 200
    validation: {{folds: 5, data: data/raw/second.csv}}
    selection: {{methods: [backward, subsets], resamples: 20}}
    predict: {NEW_CASES}
  both: {{outcomes: [mood, pay], predictors: [sleep, stress], by: sex, cluster: school, standard_errors: classical}}
"""

BRIEF = f"""{_MEASURES}
detail: brief
alpha: 0.1
models:
  triple:
    outcome: mood
    predictors: ["sleep*stress*sex"]
    selection: {{methods: forward, criterion: p, resamples: 0}}
  logged: {{outcome: log(pay), predictors: [sleep, stress], by: shift, predict: [{{sleep: 7, stress: 3}}]}}
  nested: {{outcome: mood, predictors: [sleep, site], cluster: team}}
"""


def answers(rows=160, seed=0):
    """Mood rises with sleep, more so under stress, and one case lies far above the rest. Pay is skewed."""
    data = survey(rows, seed)
    noise = np.random.default_rng(seed + 1).normal(0, 0.5, rows)
    data["pay"] = np.exp(4 + 0.3 * data.sleep + noise).round(2)
    data["mood"] = (data.mood + 0.12 * (data.sleep - 7) * (data.stress - 5.5)).round(3)
    data["shift"] = np.resize(["dawn", "day", "dusk", "night"], rows)
    data["team"] = np.arange(rows) % 6
    data.loc[data.who == OUTLIER, "mood"] += 7
    data.loc[[5, 9, 30, 44], "sleep"] = NO_ANSWER
    return data


@cache
def analysed_cases():
    """What every model is left with, scored here from the raw answers."""
    data = answers()
    data["row"] = data.index + 1
    data["Trait"] = data.q1 + (6 - data.q2) + data.q3 + data.q4
    return data[~data.who.isin(["P001", "P002"]) & (data.sleep != NO_ANSWER)].reset_index(drop=True)


def design(model, cases):
    """The columns of a model of the full study, by the names of its coefficients."""
    if model != "main":
        return pd.DataFrame({"Intercept": 1.0, "sleep": cases.sleep, "stress": cases.stress})
    sleep = cases.sleep - analysed_cases().sleep.mean()
    stress = cases.stress - analysed_cases().stress.mean()
    columns = {"Intercept": 1.0, "sleep": sleep, "stress": stress, "Trait": cases.Trait}
    columns |= {f"site[{level}]": cases.site == level for level in ("north", "west")}
    return pd.DataFrame(columns | {"sleep:stress": sleep * stress, "stress^2": stress**2}, dtype=float)


@dataclass(frozen=True)
class Published:
    folder: Path  # results/
    models: dict  # from results.json
    cases: pd.DataFrame


def publish(folder, body):
    write_study(folder, body, answers().rename(columns={"sleep": QUESTION}), settings="id: who")
    answers(50, seed=3).rename(columns={"sleep": QUESTION}).to_csv(folder / "data/raw/second.csv", index=False)
    regpipe("run", folder)
    return Published(folder / "results", results(folder), analysed_cases())
