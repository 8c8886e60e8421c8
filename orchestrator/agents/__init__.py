"""The agents. Each runs in its own process, and uses a language model or measurement rules."""
