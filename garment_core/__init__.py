"""The flat garment: parameters, drafting and pattern files. Lengths are in centimetres."""

# The modules that hold public names, which docs/python.md lists.
__all__ = [
    "brief",
    "constructions",
    "decoder",
    "drafting",
    "files",
    "panel",
    "paper",
    "parameters",
    "questionnaire",
    "roles",
    "soundness",
]
