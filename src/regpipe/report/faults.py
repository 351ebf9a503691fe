"""A fault in a study's template, as a message that says where it is and what the template could use."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import jinja2

from regpipe.errors import RegpipeError, refusal
from regpipe.report.templates import is_built_in, study_files
from regpipe.report.views import view_names
from regpipe.resources import TEMPLATES


class _Place(NamedTuple):
    template: str
    line: int | None


@contextmanager
def blaming_templates(folder: Path, name: str) -> Iterator[None]:
    """A fault is the user's to mend only where the study has templates of its own."""
    try:
        yield
    except jinja2.TemplateNotFound as error:
        where = _where(_places(error), name)
        raise refusal(f"The template {where} includes {error.name}, which does not exist.") from None
    except (RegpipeError, OSError):
        raise
    except Exception as error:
        if not any(file.suffix == ".j2" for file in study_files(folder)):
            raise
        places = _places(error)
        sentences = [f"The template {_where(places, name)} has a fault: {str(error).rstrip('.')}."]
        if isinstance(error, jinja2.UndefinedError):
            sentences += _names_on_offer(places)
        sentences.append(f"Correct it in {TEMPLATES}. If it was written for an earlier regpipe, copy it again.")
        raise refusal(" ".join(sentences)) from None


def _places(error: Exception) -> list[_Place]:
    """The template that failed, and then those that included it."""
    places: list[_Place] = []
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        _, folder, template = Path(frame.filename).as_posix().rpartition(f"/{TEMPLATES.as_posix()}/")
        if folder:
            places.append(_Place(template, frame.lineno))
        elif places and frame.name == "render":  # a part has none of the names of the template that takes it in
            break
    return places


def _where(places: list[_Place], outermost: str) -> str:
    return f"{places[0].template}, line {places[0].line}," if places else f"{outermost}, or a part of it,"


def _names_on_offer(places: list[_Place]) -> list[str]:
    """A file of the study's own has the names of the template that includes it."""
    for template, _ in places:
        if is_built_in(template):
            names = ", ".join(view_names(template.removesuffix(".j2")))
            if not names:
                return [f"{template} has no names but the helpers that all templates have."]
            return [f"Besides the helpers that all templates have, {template} has these names: {names}."]
    return []
