"""The result of each MCP tool. Those that describe steps are in `schemas.history`."""
