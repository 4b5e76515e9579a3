"""Equal rows have equal responsibilities, so each distinct row is computed only once."""

from typing import Any

from ..models.mixture import MixtureModel
from ..numerics import Array
from ..parameters.schema import Theta


class RepeatedRows(MixtureModel):
    """A core coin model in which row i counts `counts[i]` times."""

    def __init__(self, core: Any, counts: Array) -> None:
        self.core = core
        self.counts = counts

    def e_step(self, theta: Theta) -> Array:
        return self.core.e_step(theta)

    def m_step(self, r: Array) -> Theta:
        return self.core.m_step(r * self.counts[:, None])

    def log_joint(self, theta: Theta) -> Array:
        return self.core.log_joint(theta)
