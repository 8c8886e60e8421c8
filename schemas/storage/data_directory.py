"""The location of the store of fittings."""

import os
from pathlib import Path

from platformdirs import user_data_path


def get_data_directory() -> Path:
    """Return `$DRESSAGENT_HOME`, or else the platform's user data directory, fully resolved."""
    override = os.environ.get("DRESSAGENT_HOME")
    return Path(override or user_data_path("dressagent")).expanduser().resolve()
