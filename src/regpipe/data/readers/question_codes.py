"""Headers that start with a question's code, as LimeSurvey writes them: Q1[SQ001]. Question [Row]"""

import re

from regpipe.data.table import Metadata

_USUAL_SEPARATOR = "."
# LimeSurvey's own columns show which separator was chosen for the export.
_OWN_COLUMN = re.compile(r"(?:submitdate|lastpage|startlanguage)([\W_]+)\w", re.IGNORECASE)
_CODE = r"(?P<code>[A-Za-z][A-Za-z0-9]*{more}(?:\[[^\[\]\s]+\])*)"
_ROW = r"\[([^\[\]\s]+)\]"


def coded_questions(headers: list[str]) -> list[Metadata]:
    """For each header, its code as another name and its question as a label."""
    own = next(filter(None, map(_OWN_COLUMN.match, headers)), None)
    pattern = _header_pattern(own[1] if own else None)
    metadata = []
    for header in headers:
        found = pattern.fullmatch(header)
        # Without those columns, "No. of pets" must not pass for a question called No.
        if found and (own or re.search(r"[\d\[]", found["code"])):
            metadata.append(_described(header, found["code"], found["text"] or ""))
        else:
            metadata.append(Metadata())
    return metadata


def question_codes(metadata: Metadata) -> list[str]:
    """As written, and then without brackets. Where a row of labels gave the aliases, they are no codes."""
    return [] if metadata.label in metadata.aliases else list(metadata.aliases)


def _header_pattern(separator: str | None) -> re.Pattern[str]:
    if separator is None:
        between = rf"{re.escape(_USUAL_SEPARATOR)}(?: |$)"
    else:  # a question without text leaves the separator last, and trimmed
        between = rf"(?:{re.escape(separator)}|{re.escape(separator.rstrip())}$)"
    more = "" if "_" in (separator or "") else "(?:_[A-Za-z0-9]+)*"
    return re.compile(rf"{_CODE.format(more=more)}(?:{between}(?P<text>.*))?")


def _described(header: str, code: str, text: str) -> Metadata:
    without_brackets = re.sub(_ROW, r"_\1", code)  # as LimeSurvey's own expressions write it
    aliases = tuple(name for name in dict.fromkeys((code, without_brackets)) if name != header)
    if " " not in text:  # exported with underscores for spaces
        text = text.replace("_", " ")
    text = text.removesuffix("[]").strip()
    only_row = re.fullmatch(r"\[([^\[\]]*)\]", text)
    return Metadata(only_row[1] if only_row else text, aliases=aliases)
