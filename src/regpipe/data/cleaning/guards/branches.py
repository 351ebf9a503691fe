"""A scale whose items lie in different branches of a questionnaire, so that nobody was shown them all."""

import numpy as np

from regpipe.data.records import ScaleKey
from regpipe.data.sample.variables import Answers
from regpipe.errors import refusal
from regpipe.names import quote

_ROWS_EXAMINED = 20_000
_FEW_COMPLETE = 0.05
_LEAST_EXPECTED = 5  # people who would have answered two items, had that been left to chance


def refuse_branches(name: str, key: ScaleKey, answers: list[Answers]) -> None:
    """A sum with gaps is scaled up to all the items. The mean of those that were answered is sound."""
    if key.score == "mean" and key.min_items < len(key.items):
        return
    rows = np.arange(0, len(answers[0].codes), len(answers[0].codes) // _ROWS_EXAMINED + 1)
    given = np.array([~np.isnan(item.take(rows).values) for item in answers], float)
    given = given[:, given.any(axis=0)]
    if not given.size or given.all(axis=0).mean() > _FEW_COMPLETE:
        return
    together, most = given @ given.T, int(np.quantile(given.sum(axis=0), 1 - _FEW_COMPLETE, method="lower"))
    expected = np.outer(np.diag(together), np.diag(together)) / given.shape[1]
    names = [quote(item.name) for item in key.items]
    if len(apart := np.argwhere((expected >= _LEAST_EXPECTED) & (together <= _FEW_COMPLETE * expected))):
        sign = f"next to nobody answered both {names[apart[0, 0]]} and {names[apart[0, 1]]}"
    elif len(unanswered := np.flatnonzero(np.diag(together) == 0)):
        sign = f"nobody answered {names[unanswered[0]]}"
    elif given.sum(axis=0).max() <= len(names) * 2 / 3:
        sign = f"nobody answered more than {int(given.sum(axis=0).max())} of them"
    else:
        return
    raise refusal(
        f"The {len(names)} items of {quote(name)} seem never to have been shown together: {sign}. A sum of all "
        f"{len(names)} would be larger than anyone could score. Remove the items that do not belong or, if each person "
        f"saw {most}, set score: mean and min_items: {most}, with multiply: {most} for a sum."
    )
