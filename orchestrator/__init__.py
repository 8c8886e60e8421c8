"""The `dressagent` command and its agents. They use the rest of DressAgent only over MCP."""
