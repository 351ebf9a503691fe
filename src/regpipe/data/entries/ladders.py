"""Putting worded answers in order, and giving each its score."""

import re
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from regpipe.data.entries.sentinels import is_non_answer
from regpipe.names import fold

Scores = dict[str, int | None]  # None for a refusal to answer

WIDEST_RATING = 10
# As in 3, (1) No plans, 5 = Firm plans, 1 Strongly disagree or Very much (5).
_NUMBERED = (
    r"[(\[]?(-?\d{1,2})[)\].]?",
    r"[(\[]?(-?\d{1,2})(?:[)\]]| ?[-–=:.]) ?[^\W\d].*",
    r"(-?\d{1,2}) \([^\W\d].*\)",
    r"[^\W\d].* \((-?\d{1,2})\)",
)


@dataclass(frozen=True)
class Ladder:
    rungs: dict[str, int]  # on a two-sided ladder, the middle is 0
    loose: frozenset[str]  # words whose place differs between questionnaires
    forms: tuple[tuple[int, ...], ...] = ()
    two_sided: bool = False
    first_score: int = 1

    def points(self, used: set[int]) -> list[int]:
        """The rungs that were on offer, as far as those that were chosen show it."""
        if self.two_sided and min(used) <= 0 <= max(used):
            return sorted(used | {-rung for rung in used})
        forms = [form for form in self.forms if used <= set(form)]
        if not forms:
            return sorted(used)
        shortest = min(forms, key=len)
        return list(shortest)


def _two_sided(low: str, high: str, parts: dict[str, Any]) -> Ladder:
    rungs = {}
    for middle in parts["middles"]:
        rungs[middle.format(a=low, b=high)] = 0
        rungs[middle.format(a=high, b=low)] = 0
    loose = set[str]()
    for strength, degrees in enumerate(parts["degrees"], 1):
        for degree in degrees:
            for pole, sign in ((low, -1), (high, 1)):
                wordings = {f"{degree} {pole}".strip(), f"{pole} {degree}".strip()}
                rungs |= dict.fromkeys(wordings, sign * strength)
                if degree in parts["loose"]:
                    loose |= wordings
    return Ladder(rungs, frozenset(loose), two_sided=True)


def _one_sided(entry: dict[str, Any]) -> Ladder:
    rungs = {word: rung for rung, words in enumerate(entry["rungs"]) for word in words}
    forms = tuple(tuple(rungs[word] for word in form) for form in entry.get("forms", ()))
    return Ladder(rungs, frozenset(entry.get("loose", ())), forms, first_score=entry.get("first_score", 1))


@cache
def ladders() -> list[Ladder]:
    known = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    two_sided = [_two_sided(low, high, known["two_sided"]) for low, high in known["two_sided"]["opposites"]]
    return [*map(_one_sided, known["one_sided"]), *two_sided]


def is_stock_answer(answer: str) -> bool:
    return is_non_answer(answer) or any(fold(answer) in ladder.rungs for ladder in ladders())


def closest_ladder(answers: Collection[str]) -> Ladder:
    folded = list(map(fold, answers))
    return max(ladders(), key=lambda ladder: sum(answer in ladder.rungs for answer in folded))


def stated_number(answer: str) -> int | None:
    """The point of a rating that an answer spells out. The 30 of "30 minutes" is an amount, not a point."""
    answer = answer.replace("−", "-")
    for pattern in _NUMBERED:
        found = re.fullmatch(pattern, answer)
        if found:
            return int(found[1])
    number, _, words = answer.partition(" ")
    is_anchor = is_stock_answer(words) or (words[:1].isupper() and not _is_unit(words))
    return int(number) if re.fullmatch(r"-?\d{1,2}", number) and is_anchor else None


def stated_numbers(answers: Iterable[str]) -> dict[str, int]:
    """Of those answers that have one."""
    numbers = {answer: stated_number(answer) for answer in answers}
    return {answer: number for answer, number in numbers.items() if number is not None}


def _is_unit(words: str) -> bool:
    return bool(re.match(r"(sec(ond)?|min(ute)?|h(ou)?r|day|week|month|year|time|or)s?\b|[A-Z]{1,3}$", words, re.I))


def ordered_scores(answers: Collection[str], also_offered: Iterable[str] = ()) -> Scores | None:
    """A score of its own for each answer, from low to high. None if their order is not known."""
    refusals = dict.fromkeys(filter(is_non_answer, answers))
    real = [answer for answer in answers if answer not in refusals]
    if len(real) < 2:
        return None
    scores = _by_stated_numbers(real) or _by_ladder(real, also_offered)
    if not scores:
        return None
    ascending = dict(sorted(scores.items(), key=lambda item: item[1]))
    return {**ascending, **refusals}


def _by_stated_numbers(answers: list[str]) -> dict[str, int] | None:
    numbers = stated_numbers(answers)
    points = set(numbers.values())
    is_rating = len(points) == len(answers) and max(points) - min(points) <= WIDEST_RATING
    return numbers if is_rating else None


def _by_ladder(answers: list[str], also_offered: Iterable[str]) -> dict[str, int] | None:
    ladder = closest_ladder(answers)
    rungs = {answer: ladder.rungs[fold(answer)] for answer in answers if fold(answer) in ladder.rungs}
    if len(set(rungs.values())) < len(answers):
        return None
    others = {ladder.rungs[fold(answer)] for answer in also_offered if fold(answer) in ladder.rungs}
    points = ladder.points({*rungs.values(), *others})
    return {answer: points.index(rung) + ladder.first_score for answer, rung in rungs.items()}
