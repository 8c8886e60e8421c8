"""Recovering a garment's color and print from its pixels, as textures on its panels."""
