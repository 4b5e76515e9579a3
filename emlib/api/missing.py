"""The public class for models/missing.py."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from .. import messages
from ..backends.missing_core import MissingCore
from ..backends.missing_patterns import MissingPatterns, condense_rows
from ..iteration.solver import Backend
from ..models.missing import Expected, MissingNormalModel
from ..numerics import find_distinct_rows
from ..parameters.gaussian import MissingNormalSchema
from ..parameters.schema import Theta
from ..termination import Diagnosis, Run, TerminationStatus
from ..validation.covariance import compute_resolution, reject_collinear_columns
from ..validation.data import DataTable, enforce_limit
from ..validation.expectations import validate_array, validate_tuple
from .base import BuiltInModel

MAX_COLUMNS = 200
# The core loops over the patterns and keeps every row. Past these, the backend is faster.
MAX_CORE_PATTERNS = 8
MAX_CORE_SIZE = 8_000  # starts × rows × columns


class MissingNormal(BuiltInModel):
    """One multivariate normal. NaN marks a value that is missing at random."""

    schema: MissingNormalSchema

    def __init__(self, x: ArrayLike) -> None:
        table = DataTable(x, "x", allow_missing=True)
        self.x = table.values
        self.columns = table.columns
        d = len(self.columns)
        enforce_limit(d, MAX_COLUMNS, "the number of columns, for MissingNormal,")
        resolution = compute_resolution(self.x.T, self.columns)
        self._mean = np.nanmean(self.x, 0)
        self._sd = np.nanstd(self.x, 0)

        rows = self.x[~np.isnan(self.x).all(1)]  # a wholly missing row has no information
        self.n = len(rows)
        first_indices, row_patterns = find_distinct_rows(np.isnan(rows))
        self._observed_patterns = ~np.isnan(rows[first_indices])
        if self._observed_patterns.all():
            reject_collinear_columns(rows.T, self.columns)

        condensed, counts = condense_rows(rows - self._mean, row_patterns)
        step_cost = int((d + 2 * np.isnan(condensed).sum(1) ** 2).sum())
        self.schema = MissingNormalSchema(self.columns, table.is_vector, self._sd, step_cost)
        self._patterns = MissingPatterns(condensed, counts, self._mean, self.schema, resolution)
        if len(first_indices) <= MAX_CORE_PATTERNS and rows.size <= MAX_CORE_SIZE:
            core = MissingNormalModel(rows)
            self.set_core(core, MissingCore(core, self.schema, resolution))
        else:  # even building the core takes rows × patterns
            self.set_core(self._patterns)

    def select_backend(self, start_count: int = 1) -> Backend:
        return self.direct_backend if start_count * self.x.size <= MAX_CORE_SIZE else self._patterns

    def validate_expected(self, expected: object) -> Expected:
        d = len(self.columns)
        values = validate_tuple(expected, Expected._fields)
        specs = zip(values, Expected._fields, [(d,), (d, d), (d, d)])
        return Expected._make(validate_array(*spec, minimum=-np.inf) for spec in specs)

    def sample_starts(self, rng: Generator, count: int, near: Theta | None = None) -> Theta:
        """Use each column's mean and variance, with random correlations."""
        d = len(self.columns)
        roots = rng.normal(size=(count, d, 2 * d + 2))
        roots *= self._sd[:, None] / np.linalg.norm(roots, axis=-1, keepdims=True)
        return self.schema.compress_theta(np.tile(self._mean, (count, 1)), roots @ roots.mT)

    def get_default_start(self) -> Theta:
        return self.schema.compress_theta(self._mean, np.diag(np.nanvar(self.x, 0)))

    def diagnose_collapse(self, run: Run, searched: bool) -> Diagnosis:
        return Diagnosis(TerminationStatus.COLLAPSED, messages.SINGULAR_COVARIANCE)

    def diagnose_estimate(self, run: Run, searched: bool) -> Diagnosis | None:
        pairs = np.argwhere(~(self._observed_patterns.T @ self._observed_patterns))
        if len(pairs) == 0:
            return None
        names = [self.columns[j] for j in pairs[0]]
        return Diagnosis(run.status, messages.COLUMNS_NOT_JOINTLY_OBSERVED.format(*names))
