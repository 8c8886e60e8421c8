"""What an agent returns to the orchestrator. Everything else that it does is in the fitting."""

from schemas.base import Model


class AgentResult(Model):
    """`new_step` is the number of the step that the task added, or None if it added none."""

    new_step: int | None = None
