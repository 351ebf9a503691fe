"""A model's terms and scales, resolved against the columns of a file."""

from collections.abc import Iterator

from regpipe import limits
from regpipe.data.cleaning.catalogue import Catalogue
from regpipe.data.records import Item, Recipe, ScaleKey
from regpipe.errors import Problems, refusal
from regpipe.names import matches, near_match, quote
from regpipe.study.schema import ModelSpec
from regpipe.study.terms import Formula, Part, Term, UnknownNameError, parse_part, parse_terms


def resolve(catalogue: Catalogue, name: str, problems: Problems) -> Recipe:
    """Leaves out what it cannot resolve and records why, so that the rest can still be checked."""
    model, where = catalogue.study.models[name], ("models", name)
    catalogue.check_declarations(problems)
    scales = {scale: _scale_key(catalogue, scale, problems) for scale in catalogue.study.scales}
    outcomes: dict[str, Part] = {}
    for text in model.all_outcomes:
        with problems.gather(*where, "outcome" if model.outcome else "outcomes"):
            outcomes[text] = _part(catalogue, text)
    blocks = _blocks(catalogue, model, name, problems)
    terms = [term for block in blocks.values() for term in block]
    parts = [part for term in terms for part in term.parts]
    centered, always = None, []
    with problems.gather(*where, "center"):
        centered = None if model.center is None else tuple(_centered(catalogue, model.center, parts))
    with problems.gather(*where, "selection", "always"):
        always = list(_always(catalogue, model.selection.always if model.selection else [], terms))
    roles = {"by": model.by, "weights": model.weights and model.weights.column}
    named: dict[str, str] = {}
    for key, column in (roles | {"cluster": model.cluster, "order": model.order}).items():
        with problems.gather(*where, key):
            named |= {key: catalogue.require(column)} if isinstance(column, str) else {}
    predictors = [part.variable for part in parts]
    for role, variable in [*(("outcome", part.variable) for part in outcomes.values()), ("by", named.get("by"))]:
        if variable in predictors:
            problems.add(f"{quote(variable)} cannot be both {role} and a predictor. Remove one.", *where)
    _check_size(model, terms, name, problems)
    variables = [*(part.variable for part in outcomes.values()), *predictors, *filter(None, [named.get("by")])]
    return Recipe(
        {text: Formula(part, blocks, model.intercept, centered, tuple(always)) for text, part in outcomes.items()},
        tuple(dict.fromkeys(variables)),
        {scale: scales[scale] for scale in variables if scale in scales},
        *(named.get(key) for key in ("by", "weights", "cluster", "order")),
    )


def _part(catalogue: Catalogue, text: str) -> Part:
    try:
        return parse_part(text, catalogue.lookup)
    except UnknownNameError as error:
        raise catalogue.unknown(str(error)) from None


def terms_of(catalogue: Catalogue, text: str) -> list[Term]:
    try:
        return parse_terms(text, catalogue.lookup)
    except UnknownNameError as error:
        raise catalogue.unknown(str(error)) from None


def _blocks(catalogue: Catalogue, model: ModelSpec, name: str, problems: Problems) -> dict[str, tuple[Term, ...]]:
    """A term stands where it is first named, so x*z after x and z adds only their product."""
    blocks, seen = {}, set[Term]()
    for block, texts in (model.blocks or {"": model.predictors}).items():
        where = ("models", name, "blocks", block) if model.blocks else ("models", name, "predictors")
        named: list[Term] = []
        for position, text in enumerate(texts):
            with problems.gather(*where, position):
                named += terms_of(catalogue, text)
        blocks[block] = tuple(term for term in dict.fromkeys(named) if term not in seen)
        seen.update(named)
        if named and not blocks[block]:
            problems.add(f"The block {quote(block)} adds nothing to the blocks before it. Remove it.", *where)
    return blocks


def _centered(catalogue: Catalogue, texts: list[str], parts: list[Part]) -> Iterator[Part]:
    for text in texts:
        if (part := _part(catalogue, text)) not in parts:
            hint = near_match(text, [part.name for part in parts])
            raise refusal(f"{quote(text)} is under center but is not a predictor of this model.{hint}")
        yield part


def _always(catalogue: Catalogue, texts: list[str], terms: list[Term]) -> Iterator[Term]:
    for text in texts:
        for term in terms_of(catalogue, text):
            if term not in terms:
                raise refusal(f"{quote(term.name)} is under always but is not a predictor of this model. Add it.")
            yield from (other for other in terms if other == term or other.is_within(term))


def _check_size(model: ModelSpec, terms: list[Term], name: str, problems: Problems) -> None:
    if len(terms) > limits.TERMS:
        problems.add(f"The model has {len(terms)} terms; the limit is {limits.TERMS}.", "models", name)
    if model.selection and "subsets" in model.selection.methods and len(terms) > limits.SUBSET_TERMS:
        problems.add(
            f"subsets tries every combination, for up to {limits.SUBSET_TERMS} terms; this model has {len(terms)}. "
            "Use backward or stepwise, or fewer terms.",
            *("models", name, "selection", "methods"),
        )


def _scale_key(catalogue: Catalogue, name: str, problems: Problems) -> ScaleKey:
    spec = catalogue.study.scales[name]
    items = _items(catalogue, name, problems, {})
    if spec.min_items and spec.min_items > len(items) >= len(spec.items):
        message = f"min_items is {spec.min_items}, but the scale {quote(name)} has {len(items)} items. Lower it."
        problems.add(message, "scales", name, "min_items")
    return ScaleKey(tuple(items), tuple(spec.scales), spec.score, spec.multiply, spec.min_items or len(items))


def _items(catalogue: Catalogue, name: str, problems: Problems, pooled: dict[str, bool]) -> list[Item]:
    """`pooled` holds the scales met so far, and whether each is finished."""
    spec, where = catalogue.study.scales[name], ("scales", name)
    pooled[name] = False
    items: dict[str, Item] = {}
    for text in spec.scales:
        found = matches(text, catalogue.study.scales)
        if not found:
            hint = near_match(text, catalogue.study.scales)
            problems.add(f"There is no scale {quote(text)}.{hint}", *where, "scales")
        elif found[0] not in pooled:
            for item in _items(catalogue, found[0], problems, pooled):
                if items.setdefault(item.name, item).reversed != item.reversed:
                    problems.add(f"The subscales of {quote(name)} key {quote(item.name)} in opposite ways.", *where)
        elif not pooled[found[0]]:
            problems.add(f"The scale {quote(name)} is part of itself. Remove {quote(text)}.", *where, "scales")
    named: dict[str, list[str]] = {"items": [], "reverse": []}
    for key, names in named.items():
        for position, text in enumerate(getattr(spec, key)):
            with problems.gather(*where, key, position):
                names += catalogue.expand(text)
    for column in named["items"]:
        if column in items:
            problems.add(f"The scale {quote(name)} lists {quote(column)} twice. Remove one.", *where, "items")
        elif column in catalogue.study.scales:
            problems.add(f"{quote(column)} is a scale. List subscales under scales, not items.", *where, "items")
        elif spec.range:
            items[column] = Item(column, name, spec.range, column in named["reverse"])
    for column in named["reverse"]:
        if column not in named["items"]:
            problems.add(f"{quote(column)} is under reverse but is not an item of {quote(name)}.", *where, "reverse")
    pooled[name] = True
    return list(items.values())
