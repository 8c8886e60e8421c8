"""Output formats for dressed bodies: glTF, OBJ, USD and contact sheets."""
