"""A scale's score, from the answers to its items."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regpipe.data.records import Item, ScaleKey
from regpipe.data.sample.variables import Answers
from regpipe.study.expressions.tree import Call, Expression, Name, Number, Operation


def keyed(item: Item, answers: Answers) -> Answers:
    return replace(answers, numbers=sum(item.range) - answers.numbers) if item.reversed else answers


def answered(items: Mapping[Item, Answers], key: ScaleKey) -> np.ndarray:
    count = np.zeros(len(items[key.items[0]].codes), np.int16)
    for item in key.items:
        answers = items[item]
        count += (~np.isnan(answers.numbers)).take(answers.codes)
    return count


def scale_scores(items: Mapping[Item, Answers], key: ScaleKey) -> np.ndarray:
    """A sum with gaps is the mean of the answered items times the number of items."""
    count = answered(items, key)
    total = np.zeros(len(count))
    for item in key.items:
        answers = keyed(item, items[item])
        total += np.nan_to_num(answers.numbers).take(answers.codes)
    total *= key.multiply * (len(key.items) if key.score == "sum" else 1)
    return np.divide(total, count, out=np.full(len(total), np.nan), where=count >= key.min_items)


def as_expression(key: ScaleKey) -> Expression:
    """What `scale_scores` does, for a report to state."""
    items = tuple(
        Operation(("-",), (Number(sum(item.range)), Name(item.name))) if item.reversed else Name(item.name)
        for item in key.items
    )
    factor = key.multiply
    score: Expression
    if len(items) == 1:
        score = items[0]
    elif key.min_items == len(items):
        score = Call(key.score, items)
    else:
        score = Call("mean", items, at_least=key.min_items)
        factor *= len(items) if key.score == "sum" else 1
    return score if factor == 1 else Operation(("*",), (Number(factor), score))
