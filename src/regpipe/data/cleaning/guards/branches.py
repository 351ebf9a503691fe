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
    cases = len(answers[0].codes)
    rows = np.arange(0, cases, cases // _ROWS_EXAMINED + 1)
    given = np.array([~np.isnan(item.take(rows).values) for item in answers], float)
    given = given[:, given.any(axis=0)]
    if not given.size or given.all(axis=0).mean() > _FEW_COMPLETE:
        return
    names = [quote(item.name) for item in key.items]
    sign = _sign_of_branches(given, names)
    if sign is None:
        return
    most = int(np.quantile(given.sum(axis=0), 1 - _FEW_COMPLETE, method="lower"))
    if key.score == "mean":
        harm = f"A mean that needs all {len(names)} would leave next to nobody with a score"
        setting = f"min_items: {most}"
    else:
        harm = f"A sum of all {len(names)} would be larger than anyone could score"
        setting = f"score: mean and min_items: {most}, with multiply: {most} for a sum"
    raise refusal(
        f"The {len(names)} items of {quote(name)} seem never to have been shown together: {sign}. {harm}. Remove the "
        f"items that do not belong or, if each person saw {most}, set {setting}. If randomised branches asked the same "
        "question in columns a and b, merge them under compute with first(a, b)."
    )


def _sign_of_branches(given: np.ndarray, names: list[str]) -> str | None:
    """`given` has a row for each item, with 1 for each person who answered it."""
    together = given @ given.T
    answerers = np.diag(together)
    expected = np.outer(answerers, answerers) / given.shape[1]
    apart = np.argwhere((expected >= _LEAST_EXPECTED) & (together <= _FEW_COMPLETE * expected))
    if len(apart):
        first, second = apart[0]
        return f"next to nobody answered both {names[first]} and {names[second]}"
    unanswered = np.flatnonzero(answerers == 0)
    if len(unanswered):
        return f"nobody answered {names[unanswered[0]]}"
    most_answered = int(given.sum(axis=0).max())
    if most_answered <= len(names) * 2 / 3:
        return f"nobody answered more than {most_answered} of them"
    return None
