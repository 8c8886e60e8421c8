"""Proposing a layer plan, and an initial design for each garment, from a perception result."""
