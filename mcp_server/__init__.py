"""The MCP tool server: fittings on disk, tools, roles and transports."""
