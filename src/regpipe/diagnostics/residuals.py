"""A fit's residuals, and the tests of linearity and equal variance on them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from regpipe.inference.cluster_leverage import ClusterLeverage
from regpipe.inference.estimates import Inference, Sandwich, degrees_of_freedom
from regpipe.inference.records import Reason, Test
from regpipe.models.linear.least_squares import leverages, triangle
from regpipe.models.model import Model
from regpipe.numerics import distributions, moments
from regpipe.numerics.clouds import Piece, split_by


class Residuals:
    def __init__(self, model: Model) -> None:
        self.model, self.system = model, model.system
        self.weighted = self.system.residuals(self.system.full)
        self.basis = self.system.basis(self.system.full)
        self.raw = self.system.unweighted(self.weighted)
        self.observed = self.system.unweighted(self.system.data[:, -1])
        self.fitted = self.observed - self.raw
        # Precision weights say that the weighted residuals are alike; the other kinds say nothing of the sort.
        self.is_sampled = self.system.is_sampled
        stands_for_others = self.is_sampled or self.system.counts is not None
        self.comparable = self.raw if stands_for_others else self.weighted
        self.comparable_weights = self.system.weights if stands_for_others else None

    @cached_property
    def leverage(self) -> np.ndarray:
        return self.system.per_case(leverages(self.basis))

    def added_powers(self, values: np.ndarray, highest: int) -> tuple[Test, Test]:
        """Tests of adding the square and higher powers of some values: classical, and by the model's own errors."""
        system, intercept = self.system, self.model.formula.intercept
        z = values - moments.mean(values, system.counts) * intercept
        if np.abs(z).max() <= 1e-12 * np.abs(values).max():
            return (Test(reason=Reason.TOO_FEW_VALUES),) * 2
        z = z / np.abs(z).max()
        new, power = np.empty((0, system.rows)), z
        for _ in range(highest - 1):
            power = power * z
            column = system.weighted(power)
            rest = column - self.basis @ (column @ self.basis)
            rest -= (new @ rest) @ new
            if (norm := np.linalg.norm(rest)) > 1e-8 * np.linalg.norm(column):
                new = np.concatenate([new, [rest / norm]])
        count, df = len(new), system.n - system.size - len(new)
        if not count or df < 1:
            return (Test(reason=Reason.TOO_FEW_CASES if count else Reason.TOO_FEW_VALUES),) * 2
        gains = new @ self.weighted
        effect = min(float(gains @ gains) / system.full.sse, 1 - 1e-16)
        f = effect / count / ((1 - effect) / df)
        classical = Test(f, distributions.f_p(f, count, df), count, df, effect)
        if system.errors == "classical":
            return classical, classical
        left, leverage = self.weighted - gains @ new, self.leverage + system.per_case(leverages(new.T))
        sandwich, few = Sandwich(system, system.errors, new.T, left, leverage, df), None
        if system.clusters is not None and self.model.corrects_few_clusters:
            few = sandwich.few_clusters(np.eye(count), ClusterLeverage.of(new.T, system.clusters))
        plain, test_df = np.eye(count) * np.sqrt(system.full.sse / df), degrees_of_freedom(system, df, system.errors)
        inference = Inference(gains, sandwich.root(), test_df, self.model.alpha, None, plain, few)
        robust = replace(inference.joint(np.arange(count)), effect=effect)
        return (robust if self.is_sampled else classical), robust

    def breusch_pagan(self) -> Test:
        """Koenker's form, on the predictors."""
        system, counts = self.system, self.system.counts
        squares = system.per_case(np.square(self.weighted))
        squares -= moments.mean(squares, counts)
        if np.abs(squares).max() < 1e-10 * system.full.sse / system.n:
            return Test(reason=Reason.TOO_FEW_VALUES)
        root_counts = np.ones(1) if counts is None else np.sqrt(counts)
        if system.weights is None and self.model.formula.intercept:
            explained, count = np.square(squares @ self.basis).sum(), system.size - 1
        else:
            predictors = np.array([system.unweighted(column) for column in self.basis.T] + [squares]).T
            r = triangle((predictors - np.average(predictors, axis=0, weights=counts)) * root_counts[:, None])
            directions, singular, _ = np.linalg.svd(r[:, :-1], full_matrices=False)
            spanned = directions[:, singular > 1e-9 * singular[0]]
            explained, count = np.square(r[:, -1] @ spanned).sum(), spanned.shape[1]
        effect = float(explained / np.square(squares * root_counts).sum())
        return Test(system.n * effect, distributions.chi2_p(system.n * effect, count), count, effect=effect)

    def by_group(self, groups: np.ndarray) -> list[Piece]:
        return split_by(self.comparable, groups, self.system.counts)


def levene(groups: list[Piece]) -> Test:
    """About the medians (Brown and Forsythe)."""
    distances = [(np.abs(values - moments.quantiles(values, counts, [0.5])), counts) for values, counts in groups]
    sizes = np.array([moments.cases(len(values), counts) for values, counts in distances])
    means = np.array([moments.mean(*group) for group in distances])
    between = float(sizes @ (means - sizes @ means / sizes.sum()) ** 2)
    spreads = [moments.mean((d - mean) ** 2, counts) for (d, counts), mean in zip(distances, means, strict=True)]
    within = float(sizes @ spreads)
    df1, df2 = len(groups) - 1, int(sizes.sum()) - len(groups)
    if df2 < 1 or within <= 1e-20 * between:
        return Test(reason=Reason.TOO_FEW_CASES)
    f = between / df1 / (within / df2)
    return Test(f, distributions.f_p(f, df1, df2), df1, df2, between / (between + within))
