"""The study's own names for its variables. They are put on last, so that a new label reruns no statistics."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from regpipe.data.records import Measure


def with_labels(measures: Mapping[str, Measure], labels: Mapping[str, str]) -> dict[str, Measure]:
    """Where several variables would share a label, each also shows its name."""
    labelled = {name: with_label(measure, labels.get(name)) for name, measure in measures.items()}
    uses = Counter(measure.label for measure in labelled.values())
    for name, measure in labelled.items():
        if uses[measure.label] > 1 and measure.label != name:
            labelled[name] = replace(measure, label=f"{measure.label} ({name})")
    return labelled


def with_label(measure: Measure, label: str | None) -> Measure:
    label = label or measure.label
    description = "" if measure.description == label else measure.description
    return replace(measure, label=label, description=description)
