"""results.json: strict JSON, unrounded, with a reason beside whatever could not be computed."""

import dataclasses
import json
import math
from typing import Any

from regpipe.inference.records import Reason, Unavailable
from regpipe.stages.results import Results

FORMAT = 1


def result_name(model: str, *pieces: str | None) -> str:
    return ".".join([model, *filter(None, pieces)])


def model_entries(name: str, results: Results) -> dict[str, Any]:
    """The model, and then the same within each level of `by`."""
    within = results.groups.results if results.groups else {}
    of_groups = {result_name(name, level): model_entry(group) for level, group in within.items()}
    return {name: model_entry(results)} | of_groups


def model_entry(results: Results) -> dict[str, Any]:
    described = results.description
    coding = results.coding
    predictions = results.predictions
    entry: dict[str, Any] = {
        "outcome": coding.formula.outcome.name,
        "standard_errors": results.spec.errors,
        "weights": results.spec.weight_kind,
        "centers": {part.name: center for part, center in coding.centers.items()},
        "references": {name: factor.reference for name, factor in coding.factors.items()},
        "sample": described.accounts,
        "missing": described.missing,
        "scales": described.scales,
        "descriptives": described.descriptives,
        "frequencies": described.frequencies,
        "correlations": described.correlations,
        "mardia": described.mardia,
        "enter": results.enter,
        "hierarchical": results.hierarchical,
        "selection": None,  # these and validation only keep their places, for `others` to fill
        "stability": None,
        "assumptions": results.diagnosis.tests,
        "remedies": results.diagnosis.remedies,
        "influence": results.influence,
        **_fields(results.probes),
        "suppressed": results.suppressed,
        "bootstrap": results.bootstrap,
        "validation": None,
        "predictions": predictions and predictions.first,
        "predicted": predictions and {key: getattr(predictions, key) for key in ("count", "skipped", "extrapolated")},
        "group_differences": results.groups and results.groups.differences,
        "sample_size": results.sample_size,
        "robustness": results.robustness,
        "findings": results.standing.claims,
        "checks": results.checks,
    }
    entry |= results.others
    return _record({key: value for key, value in entry.items() if value is not None})


def dumps(content: dict[str, Any]) -> str:
    return json.dumps({"format": FORMAT} | content, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def plain(value: Any) -> Any:
    if isinstance(value, float):
        return value + 0.0 if math.isfinite(value) else None
    if isinstance(value, Unavailable):
        return None
    if dataclasses.is_dataclass(value):
        return _record(_fields(value))
    if isinstance(value, dict):
        return {key: _entry(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.item() if hasattr(value, "item") else value


def _entry(value: Any) -> Any:
    """The keys of a mapping are users' names, so a reason cannot stand among them."""
    return {"reason": value.reason} if isinstance(value, Unavailable) else plain(value)


def _fields(record: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        role = field.metadata.get("json")
        if role == "inline":
            found |= _fields(value)
        elif role != "hidden" and value is not None:
            found[field.name] = value
    return found


def _record(fields: dict[str, Any]) -> dict[str, Any]:
    """Adds `reasons`, which has a reason for each null."""
    is_in_words = isinstance(fields.get("reason"), str) and not isinstance(fields["reason"], Reason)  # an exclusion's
    general = None if is_in_words else fields.pop("reason", None)
    specific = fields.pop("reasons", {})
    record = {key: plain(value) for key, value in fields.items()}
    reasons = {
        key: value.reason if isinstance(value, Unavailable) else specific.get(key, general or Reason.UNDEFINED)
        for key, value in fields.items()
        if record[key] is None
    }
    return record | ({"reasons": reasons} if reasons else {})
