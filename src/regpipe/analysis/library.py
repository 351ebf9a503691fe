"""regpipe from a notebook: a DataFrame and a model in, typed results and tidy tables out."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from regpipe.analysis.joined_frames import Frames, joined_levels, table_to_join, with_frames_named
from regpipe.data import arrays
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.recipe import terms_of
from regpipe.data.joining.join import extended
from regpipe.data.readers import finish
from regpipe.data.readers.frames import frame_table, stated_levels
from regpipe.data.sample.analysed import Sample
from regpipe.diagnostics.influence import case_diagnostics
from regpipe.errors import refusal
from regpipe.models.fit import Change, Fit, change
from regpipe.names import quote
from regpipe.stages.analyses.description import Description
from regpipe.stages.lazy import Stages
from regpipe.stages.serialize import model_entry
from regpipe.study.load import validate
from regpipe.study.schema import Analysis, DataSpec, Study
from regpipe.study.settings import fit_settings
from regpipe.study.terms import Term

_NAME = "model"


def regress(data: pd.DataFrame, outcome: str, predictors: Sequence[str] = (), **keys: Any) -> "Regression":
    """Fits one model. Other arguments are the keys of a study file: of the model, of `data`, or of the top level.

    >>> regress(survey, "mood", ["sleep", "age*gender"], missing_codes=[-99], standard_errors="hc3")
    """
    top = {key: keys.pop(key) for key in list(keys) if key in Analysis.model_fields}
    reading = {key: keys.pop(key) for key in list(keys) if key in DataSpec.model_fields}
    reading["join"], frames = with_frames_named(reading.get("join"))
    top["variables"] = stated_levels(data, top.get("variables", {}))
    model = {"outcome": outcome, "predictors": predictors, **keys}
    top |= {"data": {**reading, "path": ""}, "models": {_NAME: model}}
    study = validate(top)
    if frames:
        study = validate(top | {"variables": joined_levels(study, data, frames, top["variables"])})
    return Regression(study, data, frames)


class Regression(Stages):
    """Each result is computed when it is first asked for. The methods that end in `_table` give DataFrames."""

    def __init__(self, study: Study, data: pd.DataFrame, joined_frames: Frames) -> None:
        self.study = study
        self.spec = study.models[_NAME]
        self._index = data.index
        table = finish(frame_table(data), "the DataFrame", study.data)
        settings = fit_settings(study, _NAME, self.spec.all_outcomes[0], Path())
        joined_tables = [table_to_join(file, joined_frames) for file in settings["joined_files"] or ()]
        super().__init__(settings | {"plots": False}, table=table, joined_tables=joined_tables)
        self.check()

    @property
    def sample(self) -> Sample:
        return self.scored.sample

    @cached_property
    def description(self) -> Description:
        return self.make("description").labelled(self.study.labels)

    def __repr__(self) -> str:
        terms = " + ".join(term.name for term in self.model.formula.terms)
        return f"<Regression {self.settings['outcome']} ~ {terms}; n = {self.enter.n}, R² = {self.enter.r2:.3f}>"

    def compare(self, smaller: Sequence[str], larger: Sequence[str] | None = None) -> Change:
        """PRE and F between two nested sets of this model's terms, on its sample. `larger` defaults to all."""
        inner = self._terms(smaller)
        outer = list(self.model.formula.terms) if larger is None else self._terms(larger)
        if not set(inner) < set(outer):
            raise refusal("The models are not nested: the larger must hold every term of the smaller, and more.")
        return change(self.model, inner, outer)

    def to_dict(self) -> dict[str, Any]:
        """The model's entry in results.json."""
        keeps_ids = self.settings["keeps_ids"]
        return model_entry(self.results if keeps_ids else self.results.with_rare_answers_pooled())

    def coefficient_table(self, fit: Fit | None = None) -> pd.DataFrame:
        return _tidy("coefficient", (fit or self.enter).coefficients)

    def term_table(self, fit: Fit | None = None) -> pd.DataFrame:
        return _tidy("term", (fit or self.enter).terms)

    def model_table(self) -> pd.DataFrame:
        """A row for the full model, each hierarchical step and each selected model."""
        rows = {"enter": _scalars(self.enter)}
        for number, step in enumerate(self.hierarchical or [], 1):
            rows[f"step {number}"] = _scalars(step.fit) | _scalars(step.change)
        rows |= {method: _scalars(selected.fit) for method, selected in (self.selection or {}).items()}
        return pd.DataFrame([{"model": name, **row} for name, row in rows.items()])

    def case_table(self) -> pd.DataFrame:
        """A row for each analysed case, under the index that it has in the data."""
        measures = case_diagnostics(self.model).columns(self.model.coding.names)
        cases = self.sample.cases
        ids = {} if cases.ids is None else {"case": arrays.take(cases.ids, cases.rows).to_pandas().array}
        return pd.DataFrame({"row": cases.rows + 1, **ids, **measures}, index=self._index[cases.rows])

    def scored_table(self) -> pd.DataFrame:
        """The analysed cases, after cleaning and scoring."""
        columns = {
            name: pd.Categorical.from_codes(factor.codes, factor.levels)
            if (factor := self.sample.categorical(name))
            else self.sample.numbers(name)
            for name in self.sample.variables
        }
        return pd.DataFrame(columns, index=self._index[self.sample.cases.rows])

    def descriptive_table(self) -> pd.DataFrame:
        return _tidy("variable", self.description.descriptives)

    def participant_table(self) -> pd.DataFrame:
        """A row for each quantity under `participants`, and for each level of a categorical variable."""
        rows: list[dict[str, Any]] = []
        for name, found in (self.participants or {}).items():
            if found.mean is not None or not found.counts:
                rows.append({"variable": name, **_scalars(found)})
                continue
            for level, count in found.counts.items():
                rows.append({"variable": name, "level": level, "n": count, "share": found.shares[level]})
        return pd.DataFrame(rows, columns=["variable", "level", "n", "share", "mean", "sd", "min", "max"])

    def check_table(self) -> pd.DataFrame:
        checks = self.results.checks.items()
        return pd.DataFrame([{"check": k, "status": str(c.status), "findings": c.findings} for k, c in checks])

    def _terms(self, texts: Iterable[str]) -> list[Term]:
        catalogue = Catalogue(self.study, extended(self.table, self.joined))
        for name in self.model.formula.predictors:  # so that each column keeps the spelling that the model gave it
            catalogue.lookup(name)
        terms = [term for text in texts for term in terms_of(catalogue, text)]
        if unknown := [term for term in terms if term not in self.model.formula.terms]:
            raise refusal(f"{quote(unknown[0].name)} is not a term of this model.")
        return terms


def _scalars(record: Any) -> dict[str, Any]:
    values = {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}
    kept = {name: value for name, value in values.items() if name != "reason" and not isinstance(value, dict)}
    return {name: np.nan if value is None else value for name, value in kept.items()}


def _tidy(key: str, records: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame([{key: name, **_scalars(record)} for name, record in records.items()])
