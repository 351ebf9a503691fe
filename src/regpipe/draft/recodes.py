"""Scoring worded answers, with what the file's other questions show of the points on offer."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from regpipe.data.entries.ladders import Scores, ordered_scores
from regpipe.draft.columns import MOST_RATING_ANSWERS, ColumnGuess
from regpipe.names import fold, listing

_COMMON = 5  # uses of an answer


class Offered:
    """Another question with all of a question's answers and more may show a point that nobody chose there."""

    def __init__(self, columns: list[ColumnGuess]) -> None:
        closed = (guess.answers for guess in columns if len(guess.answers) <= MOST_RATING_ANSWERS)
        distinct = {frozenset(map(fold, answers)): answers for answers in closed}
        self._by_answer: dict[str, list[frozenset[str]]] = defaultdict(list)
        for folded, answers in distinct.items():
            if ordered_scores(answers):
                for answer in folded:
                    self._by_answer[answer].append(folded)

    def scores(self, answers: list[str], items: list[ColumnGuess]) -> Scores | None:
        """Of the answers that were given to these items."""
        scores = ordered_scores(answers, self._next_wider(answers))
        if scores and _skips_a_likely_point(scores, items):
            return ordered_scores(answers)
        return scores

    def _next_wider(self, answers: list[str]) -> frozenset[str]:
        given = set(map(fold, answers))
        sharing = min((self._by_answer.get(answer, []) for answer in given), key=len, default=[])
        wider = [others for others in sharing if given < others]
        return min(wider, key=len, default=frozenset[str]())


def _skips_a_likely_point(scores: Scores, items: list[ColumnGuess]) -> bool:
    """Somebody would have chosen a point between two common answers. One survey often has both four and five."""
    points = [(answer, score) for answer, score in scores.items() if score is not None]
    gaps = [(below, above) for (below, low), (above, high) in pairwise(points) if high - low > 1]
    return any(min(uses(below, items), uses(above, items)) >= _COMMON for below, above in gaps)


def uses(answer: str, items: Iterable[ColumnGuess]) -> int:
    return sum(int(item.cells.counts[item.cells.find(answer)].sum()) for item in items if item.cells)


def score_range(scores: Scores) -> tuple[int, int]:
    """From 1 even if nobody chose that."""
    points = [score for score in scores.values() if score is not None]
    return min(*points, 1), max(points)


def assumption(scores: Scores) -> str:
    """What the data cannot confirm of a recode."""
    low, high = score_range(scores)
    scored = f"scored {low} to {high}"
    unchosen = [str(point) for point in range(low, high) if point not in scores.values()]
    if unchosen:
        return f"{scored}, leaving {listing(unchosen)} for what nobody chose"
    has_a_middle = (high - low) % 2 == 0
    example = "" if has_a_middle else ", such as a middle one"
    return f"{scored}, so renumber if the question had an answer that nobody chose{example}"
