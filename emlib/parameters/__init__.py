"""The structure of θ: its fields, their shapes and ranges, and how far apart two θ are."""
