"""The scale scores, and the cases that are complete."""

from regpipe.data.cleaning.cleaned import Cleaned
from regpipe.data.sample.score import Scored, score


def run(cleaned: Cleaned) -> Scored:
    return score(cleaned)
