"""Language models as agents: the provider clients, the tool loop and each role's input."""
