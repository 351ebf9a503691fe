"""Made-up answers, and the draft that a table of them gives."""

import re

import numpy as np
import pandas as pd
import pyreadstat
from ruamel.yaml import YAML

from regpipe.data.readers import read_table
from regpipe.draft.study_file import draft_study
from regpipe.study.schema import DataSpec

N = 120
AGREEMENT = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])


def ratings(count, seed=0, reverse=()):
    """From 1 to 5, of one trait."""
    rng = np.random.default_rng(seed)
    trait = rng.normal(size=N)
    items = np.clip(np.round(3 + trait + rng.normal(0, 0.7, (count, N))), 1, 5).astype(int)
    return [6 - item if number in reverse else item for number, item in enumerate(items)]


def named(names, columns):
    return dict(zip(names, columns, strict=True))


def draft(folder, columns, *model, labels=None):
    data = pd.DataFrame(columns)
    name = "export.sav" if labels else "export.csv"
    if labels:
        pyreadstat.write_sav(data, folder / name, column_labels=labels)
    else:
        data.to_csv(folder / name, index=False)
    spec = DataSpec(path=name)
    return draft_study(read_table(folder, name, spec), spec, model[0] if model else None, model[1:])


def keys(drafted):
    return YAML(typ="safe").load(drafted.text)


def switched_on(text):
    """As if the # were deleted before every guess and offer."""
    return re.sub(r"(?m)^( +|(?=# participants))# (?!outcome|predictors|Did not consent|join)", r"\1", text)


def offers(drafted):
    return YAML(typ="safe").load(switched_on(drafted.text))
