"""The work behind the tools. Each service takes a `ServiceContext`, and none imports MCP."""
