"""A scale's items, resolved against the columns of a file."""

from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.cleaning.spans import expand
from regpipe.data.records import Item, ScaleKey
from regpipe.errors import Problems
from regpipe.names import matches, near_match, quote


def scale_key(catalogue: Catalogue, name: str, problems: Problems) -> ScaleKey:
    spec = catalogue.study.scales[name]
    items = _items(catalogue, name, problems, {})
    if spec.min_items and spec.min_items > len(items) >= len(spec.items):
        message = f"min_items is {spec.min_items}, but the scale {quote(name)} has {len(items)} items. Lower it."
        problems.add(message, "scales", name, "min_items")
    return ScaleKey(
        items=tuple(items),
        subscales=tuple(spec.scales),
        score=spec.score,
        multiply=spec.multiply,
        min_items=spec.min_items or len(items),
    )


def _items(catalogue: Catalogue, name: str, problems: Problems, is_finished: dict[str, bool]) -> list[Item]:
    """`is_finished` holds the scales met so far."""
    spec = catalogue.study.scales[name]
    where = ("scales", name)
    is_finished[name] = False
    items = _pooled_items(catalogue, name, problems, is_finished)
    listed = _expanded(catalogue, name, "items", problems)
    reverse = [_as_listed(catalogue, item, listed) for item in _expanded(catalogue, name, "reverse", problems)]
    for column in listed:
        if column in items:
            problems.add(f"The scale {quote(name)} lists {quote(column)} twice. Remove one.", *where, "items")
        elif column in catalogue.study.scales:
            problems.add(f"{quote(column)} is a scale. List subscales under scales, not items.", *where, "items")
        elif spec.range:
            items[column] = Item(column, owner=name, range=spec.range, reversed=column in reverse)
    for column in reverse:
        if column not in listed:
            problems.add(f"{quote(column)} is under reverse but is not an item of {quote(name)}.", *where, "reverse")
    is_finished[name] = True
    return list(items.values())


def _as_listed(catalogue: Catalogue, item: str, listed: list[str]) -> str:
    """One list may give a column's header, and the other its short name."""
    if item in listed:
        return item
    return next((other for other in listed if catalogue.is_same_column(item, other)), item)


def _pooled_items(catalogue: Catalogue, name: str, problems: Problems, is_finished: dict[str, bool]) -> dict[str, Item]:
    """Those of a total's subscales."""
    scales = catalogue.study.scales
    where = ("scales", name)
    items: dict[str, Item] = {}
    for text in scales[name].scales:
        found = matches(text, scales)
        if not found:
            problems.add(f"There is no scale {quote(text)}.{near_match(text, scales)}", *where, "scales")
        elif found[0] not in is_finished:
            for item in _items(catalogue, found[0], problems, is_finished):
                first = items.setdefault(item.name, item)
                if first.reversed != item.reversed:
                    problems.add(f"The subscales of {quote(name)} key {quote(item.name)} in opposite ways.", *where)
        elif not is_finished[found[0]]:
            problems.add(f"The scale {quote(name)} is part of itself. Remove {quote(text)}.", *where, "scales")
    return items


def _expanded(catalogue: Catalogue, scale: str, key: str, problems: Problems) -> list[str]:
    """The columns that a scale lists under `key`."""
    columns = []
    for position, text in enumerate(getattr(catalogue.study.scales[scale], key)):
        with problems.gather("scales", scale, key, position):
            columns += expand(catalogue, text)
    return columns
