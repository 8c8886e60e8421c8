"""Auxiliary views and fabric from an image model, and the checks on what it returns."""
