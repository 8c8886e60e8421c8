"""Measurement of garment masks, and the search that fits a design to them."""
