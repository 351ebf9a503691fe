"""A fit's residuals, and the tests of linearity and equal variance on them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from regpipe.statistics import distributions
from regpipe.statistics.clouds import split_by
from regpipe.statistics.inference import Inference, degrees_of_freedom, meat_root
from regpipe.statistics.least_squares import leverages, triangle
from regpipe.statistics.model import Model
from regpipe.statistics.records import Reason, Test


class Residuals:
    def __init__(self, model: Model) -> None:
        self.model, self.system = model, model.system
        self.weighted = self.system.residuals(self.system.full)
        self.basis = self.system.basis(self.system.full)
        self.raw = self.system.unweighted(self.weighted)
        self.observed = self.system.unweighted(self.system.data[:, -1])
        self.fitted = self.observed - self.raw
        # Precision weights say that the weighted residuals are alike; sampling weights say nothing of the kind.
        self.is_sampled = self.system.is_sampled
        self.comparable = self.raw if self.is_sampled else self.weighted
        self.comparable_weights = self.system.weights if self.is_sampled else None

    @cached_property
    def leverage(self) -> np.ndarray:
        return leverages(self.basis)

    def added_powers(self, values: np.ndarray, highest: int) -> tuple[Test, Test]:
        """Tests of adding the square and higher powers of some values: classical, and by the model's own errors."""
        system, intercept = self.system, self.model.formula.intercept
        z = values - values.mean() * intercept
        if np.abs(z).max() <= 1e-12 * np.abs(values).max():
            return (Test(reason=Reason.TOO_FEW_VALUES),) * 2
        z = z / np.abs(z).max()
        new, power = np.empty((0, system.n)), z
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
        left, leverage = self.weighted - gains @ new, self.leverage + leverages(new.T)
        root = meat_root(new.T, left, leverage, df, system.errors, system.clusters)
        plain = np.eye(count) * np.sqrt(system.full.sse / df)
        inference = Inference(gains, root, degrees_of_freedom(system, df, system.errors), self.model.alpha, None, plain)
        robust = replace(inference.joint(np.arange(count)), effect=effect)
        return (robust if self.is_sampled else classical), robust

    def breusch_pagan(self) -> Test:
        """Koenker's form, on the predictors."""
        system, squares = self.system, np.square(self.weighted)
        squares -= squares.mean()
        if np.abs(squares).max() < 1e-10 * system.full.sse / system.n:
            return Test(reason=Reason.TOO_FEW_VALUES)
        if system.weights is None and self.model.formula.intercept:
            explained, count = np.square(squares @ self.basis).sum(), system.size - 1
        else:
            predictors = np.array([system.unweighted(column) for column in self.basis.T] + [squares]).T
            r = triangle(predictors - predictors.mean(axis=0))
            directions, singular, _ = np.linalg.svd(r[:, :-1], full_matrices=False)
            spanned = directions[:, singular > 1e-9 * singular[0]]
            explained, count = np.square(r[:, -1] @ spanned).sum(), spanned.shape[1]
        effect = float(explained / (squares @ squares))
        return Test(system.n * effect, distributions.chi2_p(system.n * effect, count), count, effect=effect)

    def by_group(self, groups: np.ndarray) -> list[np.ndarray]:
        return split_by(self.comparable, groups)


def levene(groups: list[np.ndarray]) -> Test:
    """About the medians (Brown and Forsythe)."""
    distances = [np.abs(group - np.median(group)) for group in groups]
    sizes, means = np.array([len(d) for d in distances]), np.array([d.mean() for d in distances])
    between = float(sizes @ (means - sizes @ means / sizes.sum()) ** 2)
    within = float(sum(np.square(d - mean).sum() for d, mean in zip(distances, means, strict=True)))
    df1, df2 = len(groups) - 1, int(sizes.sum()) - len(groups)
    if df2 < 1 or within <= 1e-20 * between:
        return Test(reason=Reason.TOO_FEW_CASES)
    f = between / df1 / (within / df2)
    return Test(f, distributions.f_p(f, df1, df2), df1, df2, between / (between + within))
