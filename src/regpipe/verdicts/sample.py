"""Verdicts on the sample: its size, its gaps and its scales."""

from dataclasses import dataclass
from math import isfinite

from regpipe.data.records import Accounts
from regpipe.describing.descriptives import Frequency
from regpipe.describing.missing import Missingness
from regpipe.describing.reliability import Reliability
from regpipe.diagnostics.independence import Clustering
from regpipe.inference.few_clusters import FEW_IN_ALL
from regpipe.inference.significance import is_significant
from regpipe.models.fit import Fit
from regpipe.verdicts.checks import Check, Observed, check

LEAST_PER_PREDICTOR = 5
PREFERRED_PER_PREDICTOR = 15
SMALL_LEVEL = 5
COSTLY_DELETION = 0.10
LOW_RELIABILITY = 0.70
RELIABILITY_DECIMALS = 6  # that are judged, so that exactly .70 is never low by a rounding error


@dataclass(frozen=True)
class SampleSize:
    effective: float  # the independent cases of equal weight that the sample is worth
    per_predictor: float
    needed_for_r2: int
    needed_for_slopes: int


def sample_size(fit: Fit, accounts: Accounts, clustering: Clustering | None, weighting_effect: float) -> SampleSize:
    """Without clusters, a person with several rows counts once."""
    if clustering is None:
        cases = float(accounts.people or fit.n)
    else:
        cases = fit.n / clustering.design_effect if clustering.design_effect > 1 else fit.n
    effective = cases / weighting_effect
    return SampleSize(
        effective=effective,
        per_predictor=effective / fit.df1,
        needed_for_r2=50 + 8 * fit.df1,
        needed_for_slopes=104 + fit.df1,
    )


def sample_size_check(size: SampleSize, accounts: Accounts, frequencies: dict[str, dict[str, Frequency]]) -> Check:
    findings: Observed = {
        "too_few": size.per_predictor < LEAST_PER_PREDICTOR,
        "below_preferred": size.per_predictor < PREFERRED_PER_PREDICTOR,
        "small_for_r2": size.effective < size.needed_for_r2,
        "small_for_slopes": size.effective < size.needed_for_slopes,
        "small_levels": list(small_levels(frequencies)),
        "few_clusters": accounts.clusters is not None and accounts.clusters < FEW_IN_ALL,
    }
    return check(findings, serious={"too_few"})


def small_levels(frequencies: dict[str, dict[str, Frequency]]) -> dict[str, list[str]]:
    small = {}
    for name, by_level in frequencies.items():
        if levels := [level for level, frequency in by_level.items() if frequency.n < SMALL_LEVEL]:
            small[name] = levels
    return small


def missing_data_check(missing: Missingness, alpha: float) -> Check:
    gaps = missing.variables
    with_gaps = [name for name in gaps if gaps[name].missing]
    costliest = sorted(with_gaps, key=lambda name: -gaps[name].missing)[:3]
    count = len(missing.differences)  # for Bonferroni's correction
    differing = [
        name for name, difference in missing.differences.items() if is_significant(difference.test.p * count, alpha)
    ]
    findings: Observed = {
        "costly": costliest if missing.share_deleted > COSTLY_DELETION else [],
        "not_at_random": is_significant(missing.little.p, alpha),
        "differing": differing,
    }
    return check(findings, serious={"costly"})


def wrongly_keyed(scale: Reliability) -> list[str]:
    """Items that run against the rest, by more than rounding."""
    return [name for name, item in scale.items.items() if item.item_rest < -0.05]


def is_low(coefficient: float) -> bool:
    return round(coefficient, RELIABILITY_DECIMALS) < LOW_RELIABILITY


def spearman_browns(scales: dict[str, Reliability]) -> dict[str, float]:
    """Of the scales that have one."""
    found = {name: scale.spearman_brown for name, scale in scales.items()}
    return {name: value for name, value in found.items() if value is not None and isfinite(value)}


def reliability_check(scales: dict[str, Reliability]) -> Check:
    """Two items are judged by Spearman-Brown, which alpha understates, and more by alpha, which needs no model to fit.

    Alpha is low wherever Spearman-Brown is.
    """
    low_alpha = [name for name, scale in scales.items() if is_low(scale.alpha)]
    sound_pairs = [name for name, value in spearman_browns(scales).items() if not is_low(value)]
    findings: Observed = {
        "wrongly_keyed": [name for name, scale in scales.items() if wrongly_keyed(scale)],
        "low_alpha": [name for name in low_alpha if name not in sound_pairs],
        "low_alpha_alone": [name for name in low_alpha if name in sound_pairs],
    }
    return check(findings, serious={"wrongly_keyed", "low_alpha"})
