"""The public class for models/two_coins.py."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..backends.two_coins_powers import TwoCoinsPowers
from ..i18n import mark_for_translation
from ..iteration.solver import Backend
from ..models import two_coins
from ..numerics import Array, IndexArray
from ..parameters.schema import FieldKind, FieldSpec, ParameterSchema, Theta
from ..validation.data import DataTable
from ..validation.mixtures import require_tosses, validate_heads
from ..validation.toss_parser import parse_tosses
from .tosses import NamedCoins

MAX_CORE_STARTS = 400  # with more, the powers backend is faster


class TwoCoins(NamedCoins):
    """So many `heads` in each set. `tosses` is one number, or one for each set."""

    def __init__(self, heads: ArrayLike, tosses: ArrayLike) -> None:
        table = DataTable(heads, "heads").require_one_column()
        self.heads, self.tosses = map(table.restore_shape, validate_heads(table, tosses))
        require_tosses(self.tosses.sum())
        self.tails = self.tosses - self.heads
        self.columns = table.columns
        self.rows = table.rows
        self.n = len(self.heads)
        self.counts = np.ones(self.n)
        self.names = [mark_for_translation("coin A"), mark_for_translation("coin B")]
        core = two_coins.TwoCoinsModel(self.heads, self.tails)
        fields = [FieldSpec(name, FieldKind.PROBABILITY) for name in two_coins.Theta._fields]
        log_magnitude = core.log_coefficients.mean()
        self.schema = ParameterSchema(two_coins.Theta._make, fields, 4 * self.n, log_magnitude)
        self.set_core(core)

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Read one set a line, such as "HTTTHHTHTH"."""
        sets = parse_tosses(text)
        return cls([sum(tosses) for tosses in sets], [len(tosses) for tosses in sets])

    def expected_counts(self, theta: object) -> Array:
        """Return the paper's table: for each set, A's heads and tails, and then B's."""
        r_a, r_b = self.e_step(theta).T
        return np.column_stack(
            [r_a * self.heads, r_a * self.tails, r_b * self.heads, r_b * self.tails]
        )

    def select_backend(self, start_count: int = 1) -> Backend:
        if start_count <= MAX_CORE_STARTS:
            return super().select_backend(start_count)
        return TwoCoinsPowers(self.deduplicated.core_model, self.deduplicated.counts)

    def subset_rows(self, rows: IndexArray, counts: Array) -> "TwoCoins":
        return TwoCoins(self.heads[rows], self.tosses[rows]).set_counts(counts)

    def get_weights(self, theta: Theta) -> Array:
        return np.array([0.5, 0.5])

    def sort_components(self, theta: Theta) -> Theta:
        """Coin A favours heads, as in the paper."""
        return self.schema.make_theta(sorted(theta, reverse=True, key=float))
