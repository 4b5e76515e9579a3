"""The search for the best maximum, when `fit` has no start."""
