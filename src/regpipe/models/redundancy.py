"""Refusing a design whose columns cannot be told apart, in the study's own names."""

from itertools import product

import numpy as np

from regpipe.data.sample.analysed import Sample
from regpipe.errors import refusal
from regpipe.models.coding import Coding
from regpipe.names import listing, quote
from regpipe.numerics.matrices import null_columns
from regpipe.study.terms import Term


def refuse_redundancy(coding: Coding, sample: Sample, r: np.ndarray) -> None:
    """`r` is the triangle of the design's columns."""
    involved = [coding.columns[i] for i in null_columns(r) if coding.columns[i].term]
    if not involved:
        return
    terms = list(dict.fromkeys(column.term for column in involved if column.term))
    for term in terms:
        if empty := _empty_combination(term, sample):
            raise refusal(
                f"{quote(term.name)} needs cases in every combination of its categories, but there are none where "
                f"{empty}. Merge categories with recode, or remove that term."
            )
    if len(involved) == 1:
        name = quote(involved[0].name)
        raise refusal(f"{name} does not vary in the analysed cases. Remove that term, or merge categories.")
    names = [term.name for term in terms] if len(terms) > 1 else [column.name for column in involved]
    raise refusal(
        f"{listing([quote(name) for name in names], 12)} are exactly redundant: one can be worked out from the others, "
        "so they have no separate slopes. Remove one of them."
    )


def _empty_combination(term: Term, sample: Sample) -> str | None:
    factors = {}
    for part in term.parts:
        if factor := sample.categorical(part.variable):
            factors[part.variable] = factor
    if not factors:
        return None
    seen = set(zip(*(factor.codes.tolist() for factor in factors.values()), strict=True))
    for codes in product(*(range(len(factor.levels)) for factor in factors.values())):
        if codes not in seen:
            pairs = zip(factors.items(), codes, strict=True)
            return listing([f"{name} is {quote(factor.levels[code])}" for (name, factor), code in pairs])
    return None
