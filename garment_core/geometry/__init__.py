"""Plane geometry of panel edges and outlines, with points as complex numbers in centimetres."""
