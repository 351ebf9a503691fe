"""A least-squares fit's residuals, and the tests of linearity and equal variance on them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from regpipe.inference.cluster_leverage import ClusterLeverage
from regpipe.inference.covariance import RobustCovariance
from regpipe.inference.estimates import Estimates
from regpipe.inference.records import Reason, Test
from regpipe.inference.reference import Reference
from regpipe.models.linear.equation import equation_of
from regpipe.models.linear.standard_errors import Sandwich, degrees_of_freedom
from regpipe.models.model import Model
from regpipe.numerics import distributions, moments
from regpipe.numerics.clouds import Piece, split_by
from regpipe.numerics.matrices import triangle
from regpipe.study.features import Feature


class Residuals:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.equation = equation_of(model.fitted)
        self.system = self.equation.system
        self.weighted = self.system.residuals(self.system.full)
        self.basis = self.system.basis(self.system.full)
        self.raw = self.system.unweighted(self.weighted)
        self.observed = self.system.outcome()
        self.fitted = self.observed - self.raw
        # Precision weights say that the weighted residuals are alike; the other kinds say nothing of the sort.
        is_by_precision = model.design.weight_kind == "precision"
        self.comparable = self.weighted if is_by_precision else self.raw
        self.comparable_weights = None if is_by_precision else model.design.weights

    @cached_property
    def leverage(self) -> np.ndarray:
        return self.system.leverages(self.basis)

    def by_group(self, groups: np.ndarray) -> list[Piece]:
        return split_by(self.comparable, groups, self.system.design.counts)

    def added_powers(self, values: np.ndarray, highest: int) -> tuple[Test, Test]:
        """Tests of adding the square and higher powers of some values: classical, and by the model's own errors."""
        system = self.system
        added = self._new_directions(values, highest)
        count = len(added)
        df = system.n - system.size - count
        if not count or df < 1:
            untested = Test(reason=Reason.TOO_FEW_CASES if count else Reason.TOO_FEW_VALUES)
            return untested, untested
        gains = added @ self.weighted
        effect = min(float(gains @ gains) / system.full.sse, 1 - 1e-16)
        f = effect / count / ((1 - effect) / df)
        classical = Test(f, distributions.f_p(f, count, df), df1=count, df2=df, effect=effect)
        if system.errors.kind == "classical":
            return classical, classical
        robust = replace(self._robust_test(added, gains, df), effect=effect)
        if not self.model.support.allows(Feature.CLASSICAL_RESET):
            return robust, robust
        return classical, robust

    def _new_directions(self, values: np.ndarray, highest: int) -> np.ndarray:
        """Orthonormal rows for what each power adds to the model, if it adds anything."""
        system = self.system
        added = np.empty((0, system.rows))
        scaled = values - moments.mean(values, system.design.counts) if self.model.formula.intercept else values
        if np.abs(scaled).max() <= 1e-12 * np.abs(values).max():
            return added
        scaled = scaled / np.abs(scaled).max()
        power = scaled
        for _ in range(highest - 1):
            power = power * scaled
            column = system.weighted(power)
            rest = column - self.basis @ (column @ self.basis)
            rest -= (added @ rest) @ added
            length = np.linalg.norm(rest)
            if length > 1e-8 * np.linalg.norm(column):
                added = np.concatenate([added, [rest / length]])
        return added

    def _robust_test(self, added: np.ndarray, gains: np.ndarray, df: int) -> Test:
        system = self.system
        count = len(added)
        sandwich = Sandwich(
            system,
            system.errors.kind,
            added.T,
            residuals=self.weighted - gains @ added,
            leverage=self.leverage + system.leverages(added.T),
            df=df,
        )
        few_clusters = None
        if system.design.clusters is not None and system.errors.corrects_few_clusters:
            few_clusters = sandwich.few_clusters(np.eye(count), ClusterLeverage.of(added.T, system.design.clusters))
        covariance = RobustCovariance(
            root=sandwich.root(),
            model_root=np.eye(count) * np.sqrt(system.full.sse / df),
            pinned=np.empty((0, count)),
            few_clusters=few_clusters,
        )
        estimates = Estimates(
            names=tuple(f"added direction {number}" for number in range(1, count + 1)),
            b=gains,
            covariance=covariance,
            df=degrees_of_freedom(system, df, system.errors.kind),
            reference=Reference.T,
        )
        return estimates.joint(np.arange(count))

    def breusch_pagan(self) -> Test:
        """Koenker's form, on the predictors."""
        system = self.system
        counts = system.design.counts
        squares = system.per_case(np.square(self.weighted))
        squares -= moments.mean(squares, counts)
        if np.abs(squares).max() < 1e-10 * system.full.sse / system.n:
            return Test(reason=Reason.TOO_FEW_VALUES)
        root_counts = np.ones(1) if counts is None else np.sqrt(counts)
        if system.design.weights is None and self.model.formula.intercept:
            explained = np.square(squares @ self.basis).sum()
            df = system.size - 1
        else:  # the basis is not that of the unweighted predictors with an intercept
            columns = np.array([system.unweighted(column) for column in self.basis.T] + [squares]).T
            r = triangle((columns - np.average(columns, axis=0, weights=counts)) * root_counts[:, None])
            directions, singular, _ = np.linalg.svd(r[:, :-1], full_matrices=False)
            spanned = directions[:, singular > 1e-9 * singular[0]]
            explained = np.square(r[:, -1] @ spanned).sum()
            df = spanned.shape[1]
        effect = float(explained / np.square(squares * root_counts).sum())
        statistic = system.n * effect
        return Test(statistic, distributions.chi2_p(statistic, df), df1=df, effect=effect)
