"""The worn garment: body, cloth solver, rendering, measuring, fitting and 3D files."""

import warp

# The modules that hold public names, which docs/python.md lists.
__all__ = ["body", "camera", "drape", "mannequin", "render", "wearing"]

warp.config.log_level = warp.LOG_WARNING  # Its banner would corrupt a stdio server's stream.
