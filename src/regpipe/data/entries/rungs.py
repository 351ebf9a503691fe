"""Ladders of answers, made from the entries of a language's file for the answers in hand."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from regpipe.data.entries.languages import Language, languages

_SUBJECT = "{x}"
_LOW = "{low}"
_HIGH = "{high}"
_FEWEST_WITH_A_SUBJECT = 3

# What stands for each blank, as in {"{x}": ["important"]}.
Filling = Mapping[str, list[str]]


@dataclass(frozen=True)
class Rungs:
    """The rung of each answer, however it is typed."""

    language: Language
    by_key: dict[str, int]

    def __contains__(self, answer: str) -> bool:
        return self.language.key(answer) in self.by_key

    def __getitem__(self, answer: str) -> int:
        return self.by_key[self.language.key(answer)]


@dataclass(frozen=True)
class Ladder:
    rungs: Rungs  # on a two-sided ladder, the middle is 0
    loose: frozenset[str] = frozenset()  # the keys of words whose place differs between questionnaires
    forms: tuple[tuple[int, ...], ...] = ()
    two_sided: bool = False
    first_score: int = 1
    strong_from: int = 0  # on a two-sided ladder, the first rung that can be an end

    def count(self, answers: Collection[str]) -> int:
        return sum(answer in self.rungs for answer in answers)

    def tells_apart(self, answers: Collection[str]) -> bool:
        """Whether each has a rung of its own."""
        return len({self.rungs[answer] for answer in answers if answer in self.rungs}) == len(answers)

    def is_loose(self, answer: str) -> bool:
        return self.rungs.language.key(answer) in self.loose

    def forms_with(self, offered: dict[int, str]) -> list[tuple[int, ...]]:
        """The known sets of points that have these answers, which are given by their rungs."""
        if not self.two_sided:
            return [form for form in self.forms if offered.keys() <= set(form)]
        if min(offered) > 0 or max(offered) < 0 or self._is_order_in_doubt(offered):
            return []
        below = sorted(-rung for rung in offered if rung < 0)
        above = sorted(rung for rung in offered if rung > 0)
        if set(below) <= set(above) or set(above) <= set(below):
            return [tuple(sorted({*offered, *(-rung for rung in offered)}))]
        # One end may say very where the other says totally.
        differs_only_at_the_ends = below[:-1] == above[:-1] and min(below[-1], above[-1]) >= self.strong_from
        return [tuple(sorted(offered))] if differs_only_at_the_ends else []

    def may_be_all(self, offered: dict[int, str]) -> bool:
        """Whether answers that are no known set are safely one step apart: two, or a run with no rung left out."""
        if self._is_order_in_doubt(offered):
            return False
        is_a_run = max(offered) - min(offered) == len(offered) - 1
        return len(offered) == 2 or is_a_run

    def _is_order_in_doubt(self, offered: dict[int, str]) -> bool:
        loose = [rung for rung, answer in offered.items() if self.is_loose(answer)]
        return any(rung - 1 in offered or rung + 1 in offered for rung in loose)

    def filled_in(self, filling: Filling) -> "Ladder":
        by_key = {key: rung for blank, rung in self.rungs.by_key.items() for key in _filled_in(blank, filling)}
        loose = frozenset(key for blank in self.loose for key in _filled_in(blank, filling))
        return replace(self, rungs=Rungs(self.rungs.language, by_key), loose=loose)


class _Pattern:
    """A ladder with blanks, and the words that fill them."""

    def __init__(self, ladder: Ladder, fillings: list[Filling]) -> None:
        self._ladder = ladder
        self._fillings = fillings
        self._words = [[word for words in filling.values() for word in words] for filling in fillings]
        self._key = ladder.rungs.language.key
        self._about = cache(lambda number: ladder.filled_in(fillings[number]))
        frames = (key.split(_SUBJECT) for key in ladder.rungs.by_key)
        self._frames = [frame for frame in frames if len(frame) == 2]

    def listed(self, answers: Collection[str]) -> list[Ladder]:
        """One for each subject that the answers mention. The blank ladder still holds the words that need none."""
        text = "\n".join(map(self._key, answers))
        mentioned = [number for number, words in enumerate(self._words) if any(word in text for word in words)]
        return list(map(self._about, mentioned)) or [self._ladder]

    def improvised(self, answers: Collection[str]) -> Iterator[Ladder]:
        """For a subject that the file does not list, as in Not at all awed, Slightly awed and Very awed."""
        keys = set(map(self._key, answers)) if self._frames else ()
        subjects = Counter(subject for key in keys for subject in self._subjects_in(key))
        for subject in sorted(subjects):
            if subjects[subject] >= _FEWEST_WITH_A_SUBJECT:
                yield self._ladder.filled_in({_SUBJECT: [subject]})

    def _subjects_in(self, key: str) -> set[str]:
        fitting = [(start, end) for start, end in self._frames if key.startswith(start) and key.endswith(end)]
        return {key.removeprefix(start).removesuffix(end) for start, end in fitting} - {""}


def listed_ladders(answers: Collection[str]) -> list[Ladder]:
    return [ladder for pattern in _patterns() for ladder in pattern.listed(answers)]


def improvised_ladders(answers: Collection[str]) -> list[Ladder]:
    return [ladder for pattern in _patterns() for ladder in pattern.improvised(answers)]


def _filled_in(key: str, filling: Filling) -> list[str]:
    keys = [key]
    for blank, words in filling.items():
        if blank in key:
            keys = [partly.replace(blank, word) for partly in keys for word in words]
    return keys


@cache
def _patterns() -> list[_Pattern]:
    """Of ladders that fit equally well the first gives the scores, so everyday words come before instruments."""
    makers = {"one_sided": _one_sided, "fixed": _fixed, "two_sided": _two_sided}
    return [
        make(entry, language)
        for kind, make in makers.items()
        for language in languages()
        for entry in language.entries.get(kind, ())
    ]


def _one_sided(entry: dict[str, Any], language: Language) -> _Pattern:
    rungs = _rungs(entry, language)
    forms = tuple(tuple(rungs[answer] for answer in form.split(" < ")) for form in entry.get("forms", ()))
    loose = frozenset(language.keys(entry.get("loose", "")))
    return _with_subjects(Ladder(rungs, loose, forms, first_score=entry.get("first_score", 1)))


def _fixed(entry: dict[str, Any], language: Language) -> _Pattern:
    whole = tuple(range(len(entry["rungs"])))
    return _with_subjects(Ladder(_rungs(entry, language), forms=(whole,), first_score=entry.get("first_score", 1)))


def _rungs(entry: dict[str, Any], language: Language) -> Rungs:
    by_key = {key: rung for rung, wordings in enumerate(entry["rungs"]) for key in language.keys(wordings)}
    return Rungs(language, by_key)


def _with_subjects(ladder: Ladder) -> _Pattern:
    has_blanks = any(_SUBJECT in key for key in ladder.rungs.by_key)
    subjects = ladder.rungs.language.subjects if has_blanks else []
    return _Pattern(ladder, [{_SUBJECT: words} for words in subjects])


def _two_sided(entry: dict[str, Any], language: Language) -> _Pattern:
    middles = [*language.unsure, *language.middles, *language.keys(entry.get("middle", ""))]
    by_key = dict.fromkeys(middles, 0)
    loose = set[str]()
    sides = ((entry.get("below", entry["above"]), _LOW, -1), (entry["above"], _HIGH, 1))
    for degrees, pole, sign in sides:
        for strength, wordings in enumerate(degrees, 1):
            by_key |= dict.fromkeys(language.keys(wordings.replace(_SUBJECT, pole)), sign * strength)
        loose.update(language.keys(entry.get("loose", "").replace(_SUBJECT, pole)))
    strong_from = len(entry["above"]) - 1
    ladder = Ladder(Rungs(language, by_key), frozenset(loose), two_sided=True, strong_from=strong_from)
    opposites = entry.get("opposites", ())
    return _Pattern(ladder, [{_LOW: language.keys(low), _HIGH: language.keys(high)} for low, high in opposites])
