"""The implementation of the `dressagent` subcommands, and their terminal output."""
