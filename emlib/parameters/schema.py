"""The schema of θ.

Inside emlib, θ is a tuple of arrays. For many θ at once, each array has the same leading axes.
A flat vector, shape (..., entries), is made only where a distance or a derivative needs one.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..em import ROUNDING_ERROR
from ..numerics import TINY, Array, BoolArray, IndexArray, split_blocks

Theta = tuple[Array, ...]

MAX_HISTORY_SIZE = 15_000_000  # iterations × entries of θ


class FieldKind(Enum):
    """The values that a field of θ may take. Each member's value is the text of its rule."""

    REAL = "must be a finite number"
    RATE = "must be 0 or more"
    VARIANCE = "must be more than 0"
    PROBABILITY = "must be between 0 and 1"
    SIMPLEX = "must be between 0 and 1, with a sum of 1"  # along the last axis
    COVARIANCE = "must be symmetric and positive definite"  # in the last two axes


BOUNDS = {
    FieldKind.RATE: (0, math.inf),
    FieldKind.VARIANCE: (TINY, math.inf),
    FieldKind.PROBABILITY: (0, 1),
    FieldKind.SIMPLEX: (0, 1),
}


class FieldSpec(NamedTuple):
    """One field of θ. `axes` holds a label for each index of each axis."""

    name: str
    kind: FieldKind
    axes: tuple[Sequence[str], ...] = ()
    per_component: bool = False  # whether the first axis runs over the components

    def format_label(self, index: Sequence[int], first_axis: int = 0) -> str:
        """Return the name of one entry, such as means[1, waiting]."""
        subscripts = ", ".join(axis[i] for axis, i in zip(self.axes[first_axis:], index))
        return f"{self.name}[{subscripts}]" if subscripts else self.name


def make_numbered_labels(count: int, noun: str = "") -> list[str]:
    return [f"{noun} {j + 1}".strip() for j in range(count)]


def make_component_field(name: str, kind: FieldKind, k: int, *axes: Sequence[str]) -> FieldSpec:
    """Return a field with one value for each of k components, and any further axes."""
    return FieldSpec(name, kind, (make_numbered_labels(k), *axes), per_component=True)


class ParameterSchema:
    """The names, shapes and bounds of the fields of a model's θ.

    `make_theta` builds a θ from an iterable of its fields. An E-step holds about `step_cost` array
    elements for each θ. It adds logs of about `log_magnitude`, which sets the rounding error in θ.
    """

    container_type: type = tuple  # in which a user gives the fields
    first_scale = 1.0  # the scale of θ's first entry is at most this plus its absolute value

    def __init__(
        self,
        make_theta: Callable[[Iterable[Any]], Theta],
        fields: Sequence[FieldSpec],
        step_cost: int = 1,
        log_magnitude: float = 0,
    ) -> None:
        self.make_theta = make_theta
        self.fields = fields
        self.shapes = [tuple(map(len, field.axes)) for field in fields]
        self.slices = []
        self.size = 0
        for shape in self.shapes:
            self.slices.append(slice(self.size, self.size + math.prod(shape)))
            self.size = self.slices[-1].stop
        self.lower_bounds = np.full(self.size, -math.inf)
        self.upper_bounds = np.full(self.size, math.inf)
        for field, entries in zip(fields, self.slices):
            if field.kind in BOUNDS:
                self.lower_bounds[entries], self.upper_bounds[entries] = BOUNDS[field.kind]
        self.step_cost = step_cost + self.size
        self.max_path_length = MAX_HISTORY_SIZE // self.size
        self.rounding_error = ROUNDING_ERROR + log_magnitude * math.ulp(1)

    @cached_property
    def labels(self) -> list[str]:
        """The name of each entry of a flat θ."""
        labels = []
        for field, shape in zip(self.fields, self.shapes):
            labels += [field.format_label(index) for index in np.ndindex(shape)]
        return labels

    def __repr__(self) -> str:
        return f"({', '.join(field.name for field in self.fields)})"

    def flatten(self, theta: Sequence[Array]) -> Array:
        leading_shape = theta[0].shape[: theta[0].ndim - len(self.shapes[0])]
        if not leading_shape:
            return np.concatenate(theta, axis=None)
        # The transposes keep each entry contiguous across the leading axes.
        return np.concatenate([field.reshape(*leading_shape, -1).T for field in theta]).T

    def unflatten(self, x: Array) -> Theta:
        leading_shape = x.shape[:-1]
        layout = zip(self.slices, self.shapes)
        return self.make_theta([x[..., at].reshape(leading_shape + shape) for at, shape in layout])

    def take(self, thetas: Theta, index: int | slice | IndexArray | BoolArray) -> Theta:
        """Index the leading axis of every field."""
        return self.make_theta([field[index] for field in thetas])

    def stack(self, thetas: Sequence[Theta]) -> Theta:
        return self.make_theta([np.array(values) for values in zip(*thetas)])

    def split_batches(self, count: int) -> list[slice]:
        """Split `count` θ into batches that fit in memory together."""
        return split_blocks(count, self.step_cost)

    def evaluate_rows(self, function: Callable[[Theta], Array], x: Array) -> Array:
        """Apply `function` to each row of x, a flat θ, in bounded memory."""
        batches = self.split_batches(len(x))
        return np.concatenate([function(self.unflatten(x[rows])) for rows in batches])

    def pack_theta(self, fields: Iterable[Any]) -> Any:
        """Return the fields in the container that the user sees."""
        return self.make_theta(fields)

    def unpack_theta(self, theta: Any) -> Any:
        """Return the values in a user's θ, one for each field."""
        if len(self.fields) == 1 and not (isinstance(theta, tuple) and len(theta) == 1):
            return (theta,)
        return theta

    def format_theta(self, theta: Theta) -> Any:
        """Return a copy for the user, with Python floats for scalars."""
        return self.pack_theta([field.copy() if field.ndim else field.item() for field in theta])

    def compute_scales(self, theta: Theta) -> Array:
        """Return the unit of a change in each entry: about 1, or a large rate itself."""
        return 1 + self.flatten(theta)

    def compute_distance(self, old: Theta, new: Theta) -> Array:
        """Return the largest change in any entry, independent of the data's units."""
        return (np.abs(self.flatten(new) - self.flatten(old)) / self.compute_scales(old)).max(-1)

    def compute_boundary_distance(self, x: Array) -> Array:
        """Return each entry's distance from its nearer bound."""
        return np.minimum(x - self.lower_bounds, self.upper_bounds - x)

    def is_on_boundary(self, theta: Theta) -> bool:
        return not self.compute_boundary_distance(self.flatten(theta)).all()

    def compute_boundary_growth(self, old: Theta, new: Theta) -> Array:
        """Return the largest relative increase in any entry's distance from its bound."""
        x = self.flatten(old)
        before = self.compute_boundary_distance(x)
        after = self.compute_boundary_distance(self.flatten(new))
        noise = ROUNDING_ERROR * np.abs(x) + TINY  # 1 − p has no digits below this
        return np.fmax((after - before - noise) / before, 0).max(-1)

    def allows_extrapolation(self, x: Array, origin: Array) -> BoolArray:
        """Return whether an accelerated step may go from `origin` to x."""
        return ((self.compute_boundary_distance(x) > 0) | (x == origin)).all(-1)
