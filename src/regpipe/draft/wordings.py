"""Putting worded answers in order."""

from regpipe.data.sentinels import is_non_answer
from regpipe.names import as_number, fold

# From low to high. Answers that stand together are alternatives for one point.
_LADDERS = [
    "strongly disagree|completely disagree|totally disagree, disagree, moderately disagree, somewhat disagree|"
    "slightly disagree|mildly disagree, neutral|neither agree nor disagree|neither disagree nor agree|neither|"
    "undecided|no opinion, somewhat agree|slightly agree|mildly agree, moderately agree, agree, "
    "strongly agree|completely agree|totally agree",
    "never, almost never|very rarely, rarely|seldom, occasionally, sometimes, about half the time, fairly often, "
    "often|frequently, very often|most of the time|usually, almost always, always",
    "not at all, slightly|a little, somewhat, moderately|a moderate amount, quite a bit|a lot, very|very much, "
    "extremely|a great deal",
    "extremely dissatisfied|very dissatisfied, dissatisfied, somewhat dissatisfied, "
    "neutral|neither satisfied nor dissatisfied, somewhat satisfied, satisfied, very satisfied|extremely satisfied",
    "extremely unlikely|very unlikely, unlikely, somewhat unlikely, neutral|neither likely nor unlikely, "
    "somewhat likely, likely, very likely|extremely likely",
    "not at all important|not important, slightly important, moderately important|somewhat important, important, "
    "very important, extremely important",
    "very poor|terrible, poor, fair|average, good, very good, excellent",
    "very low, low, medium|moderate, high, very high",
    "no|false, yes|true",
]


def ordered_scores(answers: list[str]) -> dict[str, int | None] | None:
    """A score for each answer, with None for a refusal to answer. None if their order is not known."""
    refusals = dict.fromkeys(filter(is_non_answer, answers))
    real = [answer for answer in answers if answer not in refusals]
    numbered = {answer: as_number(answer.split()[0].rstrip(".:)=")) for answer in real}
    if len(real) > 1 and all(number is not None and number.is_integer() for number in numbered.values()):
        return {
            answer: int(numbered[answer] or 0) for answer in sorted(real, key=lambda a: numbered[a] or 0)
        } | refusals
    for ladder in _LADDERS:
        rungs = {word: i for i, rung in enumerate(ladder.split(", ")) for word in rung.split("|")}
        if len(real) > 1 and all(fold(answer) in rungs for answer in real):
            used, first = sorted({rungs[fold(answer)] for answer in real}), int("yes" not in rungs)
            scores = {answer: used.index(rungs[fold(answer)]) + first for answer in real}
            return dict(sorted(scores.items(), key=lambda item: item[1])) | refusals
    return None
