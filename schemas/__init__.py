"""The data models that the cores, the server and the agents share."""

# The modules that hold public names, which docs/python.md lists.
__all__ = ["base", "body", "design", "outfit"]
