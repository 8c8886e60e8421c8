"""The parts of the renderer: rasterization, shading, UV atlases and texture baking."""
