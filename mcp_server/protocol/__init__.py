"""What the server sends over MCP: tool results, JSON schemas, resources and prompts."""
