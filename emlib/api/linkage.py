"""The public class for models/linkage.py."""

import numpy as np
from numpy.typing import ArrayLike

from ..models import linkage
from ..numerics import Array
from ..parameters.schema import FieldKind, FieldSpec, ParameterSchema, Theta
from ..validation.data import DataTable
from ..validation.expectations import validate_array
from .base import BuiltInModel


class Linkage(BuiltInModel):
    """Four classes with probabilities ½ + t/4, (1 − t)/4, (1 − t)/4 and t/4."""

    def __init__(self, counts: ArrayLike) -> None:
        self.counts = DataTable(counts, "counts").require_one_column().validate_counts()[:, 0]
        if len(self.counts) != 4 or not self.counts[1:].any():
            raise ValueError(f"counts must be four numbers, not all in the first: {self.counts}.")
        self.n = float(self.counts.sum())
        self.schema = ParameterSchema(linkage.Theta._make, [FieldSpec("t", FieldKind.PROBABILITY)])
        self.set_core(linkage.LinkageModel(self.counts))

    def validate_expected(self, expected: object) -> Array:
        return validate_array(expected, "z", ())

    def get_default_start(self) -> Theta:
        return self.validate_theta(0.5)

    def compute_kl_divergence(self, t: Array, old_t: float) -> Array:
        """Return the divergence from the latent count's distribution at old_t to that at t."""
        old = old_t / (2 + old_t)
        new = t / (2 + t)
        per_animal = old * np.log(old / new) + (1 - old) * np.log((1 - old) / (1 - new))
        return self.counts[0] * per_animal
