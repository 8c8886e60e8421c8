"""Panels laid flat and face up: their bounding boxes, packing and alignment to a print."""
