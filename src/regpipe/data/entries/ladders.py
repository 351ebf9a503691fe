"""Putting worded answers in order, and giving each its score."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from regpipe.data.entries.languages import languages
from regpipe.data.entries.rungs import Ladder, improvised_ladders, listed_ladders
from regpipe.data.entries.sentinels import is_non_answer

Scores = dict[str, int | None]  # None for a refusal to answer

WIDEST_RATING = 10
_FEWEST_GLOSSES = 3
# As in 3, (1) No plans, 5 = Firm plans, 1 Strongly disagree or Very much (5).
_NUMBERED = (
    r"[(\[]?(-?\d{1,2})[)\].]?",
    r"[(\[]?(-?\d{1,2})(?:[)\]]| ?[-–=:.]) ?[^\W\d].*",
    r"(-?\d{1,2}) \([^\W\d].*\)",
    r"[^\W\d].* \((-?\d{1,2})\)",
)


@dataclass(frozen=True)
class _Placing:
    """Where the answers would stand, had the question offered one set of points."""

    places: list[int]  # from 0, in the order of the answers
    unchosen: int | None  # how many of the points nobody chose, or None if the set is not a known one
    first_score: int
    has_gap: bool = False
    is_far_fetched: bool = False

    def is_spaced_like(self, other: "_Placing") -> bool:
        return self._shares() == other._shares()

    def _shares(self) -> list[float]:
        low, high = min(self.places), max(self.places)
        return [(place - low) / (high - low) for place in self.places]


def is_stock_answer(answer: str) -> bool:
    """It is wholly in a language's file, and so holds nobody's own words."""
    return is_non_answer(answer) or any(answer in ladder.rungs for ladder in listed_ladders([answer]))


def closest_ladders(answers: Collection[str]) -> list[Ladder]:
    """All that hold the most of these answers."""
    listed = _holding_most(listed_ladders(answers), answers)
    if listed[0].count(answers) == len(answers):
        return listed
    closest = _holding_most([*listed, *improvised_ladders(answers)], answers)
    return listed if closest[0] is listed[0] else closest


def closest_ladder(answers: Collection[str]) -> Ladder:
    return closest_ladders(answers)[0]


def in_likely_order(answers: Collection[str]) -> list[str]:
    """For the user to score. Those of the closest ladder come first, from low to high."""
    rungs = closest_ladder(answers).rungs
    on_ladder = sorted(filter(rungs.__contains__, sorted(answers)), key=rungs.__getitem__)
    return [*on_ladder, *sorted(set(answers) - set(on_ladder))]


def _holding_most(ladders: list[Ladder], answers: Collection[str]) -> list[Ladder]:
    counts = [ladder.count(answers) for ladder in ladders]
    most = max(counts)
    return [ladder for ladder, count in zip(ladders, counts, strict=True) if count == most]


def stated_number(answer: str) -> int | None:
    """The point of a rating that an answer spells out. The 30 of "30 minutes" is an amount, not a point."""
    answer = answer.replace("−", "-")
    for pattern in _NUMBERED:
        found = re.fullmatch(pattern, answer)
        if found:
            return int(found[1])
    number, _, words = answer.partition(" ")
    if not re.fullmatch(r"-?\d{1,2}", number):
        return None
    is_anchor = is_stock_answer(words) or (words[:1].isupper() and not _is_unit(words))
    return int(number) if is_anchor else None


def stated_numbers(answers: Iterable[str]) -> dict[str, int]:
    """Of those answers that have one."""
    numbers = {answer: stated_number(answer) for answer in answers}
    return {answer: number for answer, number in numbers.items() if number is not None}


def _is_unit(words: str) -> bool:
    if re.fullmatch(r"[A-Za-z]{1,3}", words):  # such as GB or USD
        return True
    first = re.split(r"\W", words)[0]
    return any(language.key(first) in language.units for language in languages())


def ordered_scores(answers: Collection[str], also_offered: Iterable[str] = ()) -> Scores | None:
    """A score of its own for each answer, from low to high. None if their order is not known."""
    refusals = dict.fromkeys(filter(is_non_answer, answers))
    real = [answer for answer in answers if answer not in refusals]
    if len(real) < 2:
        return None
    scores = _by_stated_numbers(real) or _by_ladder(real, also_offered) or _by_words_before_glosses(real)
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
    """Only if every likely set of points puts the answers in one order, at the same distances."""
    if len(answers) > WIDEST_RATING + 1 or any(map(_is_unsure, answers)):
        return None
    others = [answer for answer in also_offered if not _is_unsure(answer)]
    ladders = [ladder for ladder in closest_ladders(answers) if ladder.tells_apart(answers)]
    if not ladders:
        return None
    by_ladder = [_placings(ladder, answers, others) for ladder in _holding_most(ladders, others)]
    likely = _likeliest([placing for placings in by_ladder for placing in placings])
    if not likely:
        return None
    best = likely[0]
    is_gap_in_doubt = best.has_gap and not all(by_ladder)  # some ladder with these words cannot account for them
    if best.is_far_fetched or is_gap_in_doubt or not all(map(best.is_spaced_like, likely)):
        return None
    return {answer: place + best.first_score for answer, place in zip(answers, best.places, strict=True)}


def _by_words_before_glosses(answers: list[str]) -> dict[str, int] | None:
    """As in Never, Rarely (once a year), Sometimes (monthly) and Often (weekly). A lone gloss may be a write-in."""
    words = [re.sub(r" ?[(（].*[)）]$", "", answer) for answer in answers]
    glossed = set(answers) - set(words)
    if len(glossed) < _FEWEST_GLOSSES:
        return None
    scores = _by_ladder(words, ())
    return dict(zip(answers, scores.values(), strict=True)) if scores else None


def _is_unsure(answer: str) -> bool:
    """Such as Not sure, which is the middle of some questions and no answer to others."""
    return any(language.key(answer) in language.unsure for language in languages())


def _placings(ladder: Ladder, answers: list[str], others: list[str]) -> list[_Placing]:
    rungs = [ladder.rungs[answer] for answer in answers]
    offered = {ladder.rungs[answer]: answer for answer in (*others, *answers) if answer in ladder.rungs}
    forms = ladder.forms_with(offered)
    if forms:
        return [_placing_in(form, ladder, rungs, offered.keys()) for form in forms]
    if ladder.may_be_all(offered):
        return [_Placing(list(map(sorted(offered).index, rungs)), None, ladder.first_score)]
    return []


def _placing_in(form: tuple[int, ...], ladder: Ladder, rungs: list[int], offered: Collection[int]) -> _Placing:
    skipped = [rung for rung in form if min(offered) < rung < max(offered) and rung not in offered]
    has_gap = bool(skipped) and len(offered) > 2
    # A set that the file lacks is likelier than several gaps, or than one between two sides with no middle.
    is_unusual = 0 not in offered if ladder.two_sided else len(skipped) > 1
    places = list(map(form.index, rungs))
    return _Placing(places, len(form) - len(offered), ladder.first_score, has_gap, has_gap and is_unusual)


def _likeliest(placings: list[_Placing]) -> list[_Placing]:
    """The best first. A known set that was used in full has no rivals but its like."""
    by_unchosen: dict[int, list[_Placing]] = {}
    unknown = []
    for placing in placings:
        if placing.unchosen is None:
            unknown.append(placing)
        else:
            by_unchosen.setdefault(placing.unchosen, []).append(placing)
    if not by_unchosen:
        return unknown
    fewest = min(by_unchosen)
    if fewest == 0:
        return by_unchosen[0]
    return [*by_unchosen[fewest], *by_unchosen.get(fewest + 1, ()), *unknown]
