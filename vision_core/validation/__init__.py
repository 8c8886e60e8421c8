"""Checks that refuse a body fit or a second photo that does not agree with the first photo."""
