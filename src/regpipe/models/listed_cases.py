"""The cases to predict that a study file lists."""

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.data.sample.cases import Cases
from regpipe.data.sample.variables import Categorical, Numeric, Variable
from regpipe.errors import Problems, refusal
from regpipe.models.model import Model
from regpipe.names import as_number, matches, near_match, quote
from regpipe.study.schema import Analysis, VariableSpec


def listed_cases(model: Model, study: Analysis, listed: list[dict[str, str]]) -> Sample:
    problems = Problems()
    predictors = model.formula.predictors
    for case in listed:
        unknown = [key for key in case if not matches(key, predictors)]
        for key in unknown:
            problems.add(f"predict names {quote(key)}, which is not a predictor.{near_match(key, predictors)}")
    variables = {}
    for name in predictors:
        with problems.gather():
            variables[name] = _listed_variable(model, name, study.variables.get(name) or VariableSpec(), listed)
    problems.raise_any()
    return Sample(Cases(np.arange(len(listed))), variables)


def cleaned_value(value: str, spec: VariableSpec, levels: tuple[str, ...] | None) -> str:
    """A listed case may give an answer as the file has it, or as cleaning leaves it."""
    for mapping in filter(None, [spec.recode, spec.levels]):
        is_final = matches(value, levels) if levels else as_number(value) is not None
        if not is_final and (found := matches(value, mapping)):
            value = mapping[found[0]] or value
    return value


def _listed_variable(model: Model, name: str, spec: VariableSpec, listed: list[dict[str, str]]) -> Variable:
    factor = model.coding.factors.get(name)
    values = []
    for number, case in enumerate(listed, 1):
        keys = matches(name, case)
        if not keys:
            raise refusal(f"Case {number} under predict has no value for {quote(name)}. Give every predictor.")
        value = cleaned_value(case[keys[0]], spec, factor.levels if factor else None)
        if factor is None and as_number(value) is None:
            raise refusal(f"Case {number} under predict gives {quote(name)} as {quote(value)}. It needs a number.")
        values.append(value)
    if factor is None:
        return Numeric(np.array([as_number(value) for value in values], float))
    levels = tuple(dict.fromkeys(values))
    return Categorical(np.array([levels.index(value) for value in values]), levels)
