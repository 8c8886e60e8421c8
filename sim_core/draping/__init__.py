"""The steps that draping is built from: schedules, placement, projection and validation."""
