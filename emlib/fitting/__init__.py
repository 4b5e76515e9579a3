"""The public entry points `fit`, `sweep` and `compare`, and their results."""
