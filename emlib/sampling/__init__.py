"""Random draws: responsibilities for starts, subsets of rows, and simulated data."""
