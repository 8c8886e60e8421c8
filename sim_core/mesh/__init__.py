"""Triangle meshes: the cloth mesh of a pattern, its triangulation, and geometry functions."""
