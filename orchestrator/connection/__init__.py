"""How the orchestrator starts a tool server, connects to it and calls its tools."""
