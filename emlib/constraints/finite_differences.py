"""Numerical derivatives of a log-likelihood at one flat θ. Each row of `steps` is a direction."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..numerics import Array

TARGET_DECREASE = 1e-3  # in log-likelihood: far above rounding, well inside the quadratic region
INITIAL_STEP = 1e-4  # relative to θ's scales
MAX_RESCALINGS = 12
MAX_ROTATIONS = 4
ZERO_CURVATURE_RATIO = 1e-6  # a curvature this far below the greatest counts as 0
WELL_CONDITIONED_RATIO = 1e-2  # curvatures within this ratio of each other are all measured well


class LoglikSurface(NamedTuple):
    """A log-likelihood near x."""

    compute_logliks: Callable[[Array], Array]  # one for each row
    x: Array
    scales: Array
    boundary_distance: Array

    def scale_steps(self, directions: Array) -> Array:
        """Scale each direction so that a step costs about TARGET_DECREASE, whatever the units."""
        magnitudes = np.abs(directions)
        max_sizes = np.where(magnitudes > 0, self.boundary_distance / magnitudes, np.inf).min(1) / 4
        sizes = np.minimum(INITIAL_STEP / (magnitudes / self.scales).max(1), max_sizes)
        centre, noise = self._measure_noise()
        target = TARGET_DECREASE + 1e6 * noise + 1e-10 * abs(centre)
        steps = np.empty_like(directions)
        pending = np.ones(len(sizes), bool)
        for _ in range(MAX_RESCALINGS):
            steps[pending] = directions[pending] * sizes[pending, None]
            forward = self.compute_logliks(self.x + steps[pending])
            backward = self.compute_logliks(self.x - steps[pending])
            decrease = np.abs(centre - (forward + backward) / 2)
            factors = np.clip(np.sqrt(target / decrease), 0.01, 30)
            factors[~np.isfinite(decrease)] = 0.1
            old_sizes = sizes[pending]
            sizes[pending] = np.minimum(old_sizes * factors, max_sizes[pending])
            pending[pending] = np.abs(np.log(sizes[pending] / old_sizes)) > 0.5
            if not pending.any():
                break
        return steps / 2

    def compute_derivatives(self, steps: Array) -> tuple[Array, Array]:
        """Return the first and minus the second derivative along each step, from five points."""
        centre = self.compute_logliks(self.x[None])
        forward, half_forward, half_backward, backward = (
            self.compute_logliks(self.x + t * steps) - centre for t in (1, 0.5, -0.5, -1)
        )
        slopes = (8 * (half_forward - half_backward) - (forward - backward)) / 6
        curvatures = ((forward + backward) - 16 * (half_forward + half_backward)) / 3
        return slopes, curvatures

    def estimate_gains(self, directions: Array) -> Array:
        """Return the gain of a Newton step along each direction, or NaN where there is none."""
        slopes, curvatures = self.compute_derivatives(self.scale_steps(directions))
        return (
            slopes**2 / 2 / np.maximum(np.abs(curvatures), ZERO_CURVATURE_RATIO * TARGET_DECREASE)
        )

    def compute_information(self, steps: Array) -> Array:
        """Return minus the Hessian, in the basis of the steps."""
        i, j = np.triu_indices(len(steps))
        is_diagonal = i == j
        directions = np.where(is_diagonal[:, None], steps[i], steps[i] + steps[j])
        _, curvatures = self.compute_derivatives(directions)
        diagonal = curvatures[is_diagonal]
        mixed = (curvatures - diagonal[i] - diagonal[j]) / 2
        matrix = np.empty((len(steps), len(steps)))
        matrix[i, j] = matrix[j, i] = np.where(is_diagonal, curvatures, mixed)
        return matrix

    def find_principal_axes(self, directions: Array) -> tuple[Array, Array]:
        """Return steps along the Hessian's eigenvectors, and their curvatures in ascending order.

        A small eigenvalue is lost in the error of the large ones. So rotate to the eigenvectors as
        first measured, and measure again.
        """
        for _ in range(MAX_ROTATIONS):
            steps = self.scale_steps(directions)
            information = self.compute_information(steps)
            if not np.isfinite(information).all():
                return steps, np.full(len(steps), np.nan)
            curvatures, rotation = np.linalg.eigh(information)
            directions = rotation.T @ steps
            if curvatures[0] > WELL_CONDITIONED_RATIO * curvatures[-1]:
                break
        return directions, curvatures

    def _measure_noise(self) -> tuple[float, float]:
        """Return the log-likelihood at x, and its largest change over a few ulps of x."""
        ulps = np.where(self.boundary_distance > self.x / 2, np.spacing(1.0), 0)
        logliks = self.compute_logliks(self.x * (1 + np.arange(6)[:, None] * ulps))
        return logliks[0], np.nanmax(np.abs([0, *(logliks[1:] - logliks[0])]))
