"""Short names for questions whose headers are sentences."""

import re
from collections import Counter
from collections.abc import Iterable

from regpipe.draft.batteries import Battery, Shape
from regpipe.draft.columns import ColumnGuess
from regpipe.draft.words import UNSPACED, keywords, length_in_letters
from regpipe.names import fold

_LONGEST_NAME = 30
_LONGEST_PART = 18
_LONGEST_UNSPACED = 6
_CODE = re.compile(r"([A-Za-z]+\d\w*)\. ")  # Q5. How satisfied are you?


class Names:
    """Gives out names that no column has, and none twice."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(fold, taken))
        self._uses = Counter[str]()

    def new(self, wanted: str) -> str:
        name = wanted
        while fold(name) in self._taken:
            self._uses[wanted] += 1
            name = f"{wanted}_{self._uses[wanted] + 1}"
        self._taken.add(fold(name))
        return name

    def for_scale(self, topic: str) -> str:
        if fold(topic) in self._taken:
            topic = one_word(topic) if " " in topic else topic
        return self.new(f"{topic}_scale" if fold(topic) in self._taken else topic)

    def shorten_columns(self, battery: Battery, topic: str) -> None:
        """All of them or none, so that they look alike. A code or long name that an author made up stays."""
        if not any(_is_wordy(guess.own_name) for guess in battery.rows):
            return
        prefix = one_word(topic)
        words = {guess: keywords(row) for guess, row in battery.rows.items()}
        uses = Counter(word for row in words.values() for word in set(row))
        for number, (guess, row) in enumerate(battery.rows.items(), 1):
            if battery.shape is Shape.NUMBERED:
                guess.short_name = self.new(f"{prefix}_{row}")
                continue
            telling = [word for word in words[guess] if uses[word] < len(words) and word not in prefix.split("_")]
            if topic.endswith("_etc") and telling:  # it is named after its first row, which the others need not be
                guess.short_name = self.new(one_word(_joined(telling)))
            else:
                guess.short_name = self.new(f"{prefix}_{_joined(telling) or number}")

    def number_repeated_headers(self, columns: list[ColumnGuess]) -> None:
        """As where a form asks the same questions in each section. They would otherwise go by their positions."""
        seen = Counter[str]()
        for guess in columns:
            header = guess.column.name
            seen[header] += 1
            if header and header != guess.header and (guess.answers or len(guess.values)):
                guess.short_name = self.new(f"{one_word(header)}_{seen[header]}")


def _is_wordy(header: str) -> bool:
    return length_in_letters(header) > _LONGEST_NAME and (" " in header or bool(UNSPACED.search(header)))


def topic_of(battery: Battery) -> str:
    """A short stem stands as it is. Where the question says nothing of its subject, its rows must."""
    stem = battery.stem
    if 0 < length_in_letters(stem) <= _LONGEST_NAME or (stem.isascii() and stem.isidentifier()):
        return stem
    code = _CODE.match(stem)
    if code:
        return code[1]
    rows = list(battery.rows.values())
    uses = Counter(word for row in rows for word in dict.fromkeys(keywords(row)))
    recurring = [word for word, count in uses.most_common(1) if count > max(1, len(rows) / 4)]
    return in_brief(stem) or in_brief(" ".join(recurring)) or f"{in_brief(rows[0]) or 'question'}_etc"


def one_word(name: str) -> str:
    return name if name.isidentifier() and not _is_wordy(name) else in_brief(name) or "question"


def in_brief(text: str) -> str:
    """Without the number of a question, so that it starts with a letter."""
    return _joined([word for word in keywords(text) if not re.search(r"\d", word)])


def _joined(words: list[str]) -> str:
    """The first two, or the first alone if they are long."""
    words = [word for word in words if not re.fullmatch("[a-z]", word)] or words
    cut = [word[: _LONGEST_UNSPACED if UNSPACED.match(word) else _LONGEST_PART] for word in words[:2]]
    joined = "_".join(cut)
    return joined if len(joined) <= _LONGEST_PART else cut[0]
