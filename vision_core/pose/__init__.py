"""Fitting a body shape, a pose and a camera to a perception result."""
