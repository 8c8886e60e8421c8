"""The MCP tools. Each validates its arguments, calls a service and returns a result model."""
