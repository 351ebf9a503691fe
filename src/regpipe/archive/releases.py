"""What has changed since each earlier release, so that its archives still verify."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from regpipe.errors import Where
from regpipe.study.schema import Study


@dataclass(frozen=True)
class Release:
    migrate: Callable[[Study], dict[str, Any]]  # gives a study file that asks for that release's own numbers
    lacks: Callable[[Where], bool]  # whether a key was added to results.json later


def _as_in_0_3_0(study: Study) -> dict[str, Any]:
    keys = study.model_dump(mode="json", exclude_unset=True)
    keys["data"]["read_as"] = study.data.read_as or "0.3.0"
    return keys


def _as_in_0_1_0(study: Study) -> dict[str, Any]:
    keys = _as_in_0_3_0(study)
    keys["data"]["read_as"] = "0.1.0"
    keys["identify"] = "reports"
    for name, model in study.models.items():
        if model.errors == "cluster":
            keys["models"][name]["standard_errors"] = "cr1"
    return keys


_ADDED_IN_0_2_0 = [
    *((key,) for key in ("findings", "conditional_products", "conditional_tests", "moderation_tests")),
    *(("sample", key) for key in ("people", "clusters")),
    *(("group_differences", key) for key in ("hc3", "refit", "reasons")),
    *(("influence", *keys) for keys in (("hc3_tests",), ("refit", "terms"), ("reasons", "hc3_tests"))),
]


_ADDED_TO_SCALES_IN_0_4_0 = [
    ("omega",),
    ("spearman_brown",),
    ("reasons",),
    ("reasons", "omega"),
    ("reasons", "spearman_brown"),
]


def _added_in_0_4_0(path: Where) -> bool:
    is_of_a_scale = path[2:3] == ("scales",) and path[4:] in _ADDED_TO_SCALES_IN_0_4_0
    is_of_an_exclusion = path[2:4] == ("sample", "exclusions") and path[5:] == ("reason",)
    return path == ("data", "read_as") or is_of_a_scale or is_of_an_exclusion


def _lacking_in_0_1_0(path: Where) -> bool:
    is_term_df = path[-3:-2] == ("terms",) and path[-1] == "df2"
    return path[2:] in _ADDED_IN_0_2_0 or is_term_df or _added_in_0_4_0(path)


EARLIER_RELEASES = {
    "0.1.0": Release(_as_in_0_1_0, _lacking_in_0_1_0),
    "0.2.0": Release(_as_in_0_3_0, _added_in_0_4_0),
    "0.3.0": Release(_as_in_0_3_0, _added_in_0_4_0),
}


def is_verdict(path: Where) -> bool:
    """A judgement of the numbers, which a later release may correct."""
    if path[0] != "models" or len(path) < 4:
        return False
    if path[2] == "remedies":  # which ones are tried depends on the verdicts
        return len(path) == 4 or path[4] in ("cures", "eases", "still_failing", "changed_decisions")
    return path[2] in ("checks", "robustness", "findings", "sample_size", "suppressed")
