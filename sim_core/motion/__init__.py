"""Outfits in motion: poses over time, the cloth that follows them, and its files."""
