"""How sure a mean over samples is, given that the samples of one document are not independent. No torch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

LEVEL = 0.95


class Spread(NamedTuple):
    """An estimate's standard error, and the degrees of freedom of its t distribution."""

    error: float
    freedom: float

    @property
    def margin(self) -> float:
        return self.error * float(stdtrit(self.freedom, (1 + LEVEL) / 2))

    def p_value(self, estimate: float) -> float:
        """Two-sided, against a true value of 0."""
        if not self.error:
            return float(estimate == 0)
        return 2 * float(stdtr(self.freedom, -abs(estimate) / self.error))


def spread_over_documents(values: np.ndarray, documents: np.ndarray) -> Spread | None:
    """The cluster-robust error of the mean, with Bell and McCaffrey's correction. One document gives none.

    The correction matters where documents are few or one holds most of the samples, as in our small languages.
    """
    sizes = np.bincount(documents)
    if len(sizes) < 2:
        return None
    shares = sizes / len(values)
    residuals = np.bincount(documents, values - values.mean()) / len(values)
    variance = np.sum(residuals**2 / (1 - shares))
    odds = shares**2 / (1 - shares)
    freedom = 1 / (np.sum(shares**2) + np.sum(odds) ** 2 - np.sum(odds**2))
    return Spread(float(variance**0.5), float(freedom))


def spread_over_samples(values: np.ndarray, imagined: Sequence[float] = ()) -> Spread:
    """As if samples were independent. `imagined` values keep a few equal outcomes from looking certain."""
    variance = np.concatenate([values, imagined]).var() / len(values)
    return Spread(float(variance**0.5), np.inf)


def spread_of_mean(spreads: Sequence[Spread]) -> Spread:
    """Of the mean of independent estimates, by Welch and Satterthwaite."""
    variances = np.array([spread.error for spread in spreads]) ** 2
    doubt = np.sum(variances**2 / [spread.freedom for spread in spreads])
    freedom = variances.sum() ** 2 / doubt if doubt else np.inf
    return Spread(float(variances.sum() ** 0.5 / len(spreads)), float(freedom))
