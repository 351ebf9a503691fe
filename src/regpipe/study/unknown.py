"""What to say of a key or a value that the study file does not have."""

from typing import get_args, get_origin

from regpipe.errors import Where
from regpipe.names import listing, near_match, quote
from regpipe.study import schema
from regpipe.study.schema import Study


def _section_at(where: Where) -> type[schema.Section]:
    """Follows the schema down these keys. Under variables, scales and models, the next is a name of the user's."""
    section: type[schema.Section] = Study
    keys = iter(where)
    for key in keys:
        annotation = section.model_fields[str(key)].annotation
        if get_origin(annotation) is dict:
            next(keys)
        kinds = [annotation, *get_args(annotation)]
        section = next(kind for kind in kinds if isinstance(kind, type) and issubclass(kind, schema.Section))
    return section


def unknown_key(where: Where) -> str:
    key = str(where[-1])
    section = _section_at(where[:-1])
    keys = list(section.model_fields)
    hint = near_match(key, keys) or f" Check its indentation. The keys here are {listing(keys, 30)}."
    return f"{quote(key)} is not a key that regpipe knows here.{hint}"


def unknown_value(where: Where, value: object, expected: str) -> str:
    path = " > ".join(key for key in where if isinstance(key, str))
    given = f", not {quote(value)}" if isinstance(value, str) else ""
    return f"{path} should be {expected}{given}."
