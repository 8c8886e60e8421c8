"""Running work on a Ray cluster."""
