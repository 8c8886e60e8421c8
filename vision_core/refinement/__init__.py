"""Comparing drapes with the photo: pose alignment, metrics and annotated images."""
