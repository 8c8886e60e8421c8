"""Commands that measure speed and closeness."""
