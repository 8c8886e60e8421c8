"""Process-level helpers: API keys, command-line parsing, start-up and shutdown."""
