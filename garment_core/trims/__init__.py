"""Components that are added to a finished garment, one to a file.

Each file here declares `Options`, a group of parameters that takes the file's name, and
`add(options, brief, garment)`, which returns the panels and seams to add. A `GLOSSARY` describes
its choices, if it has any. `TRIMS` finds the files, so no other code lists them.
"""

from importlib import import_module
from pkgutil import iter_modules

TRIMS = {
    module.name: import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)
}
