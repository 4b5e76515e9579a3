"""Checks on what users give: data, θ, settings and the arguments of the steps."""
