"""The parametric body: its mesh, skeleton and measurements."""
