"""One role's agent. It uses the role's language model, if any, and otherwise fixed rules."""

from collections.abc import Sequence
from contextlib import suppress

from orchestrator.agents.critic import critique_current_step
from orchestrator.agents.result import AgentResult
from orchestrator.agents.tailor import Tailor
from orchestrator.agents.view_generation import generate_auxiliary_views
from orchestrator.connection.client import ToolClient
from orchestrator.connection.typed_client import FittingClient
from orchestrator.llm.role_context import LlmAgent
from orchestrator.llm.tool_loop import LimitReachedError
from orchestrator.settings import Settings
from schemas.protocol import Role


class Agent:
    """The Planner, Reader, Tailor or Critic. A model that reaches a limit yields to the rules."""

    def __init__(self, role: Role, settings: Settings) -> None:
        self._role = role
        self._settings = settings
        self._tailor = Tailor(fits_sizes=settings.ablations.uses_measurements)
        uses_model = role in settings.models
        if role == "reader" and not settings.ablations.uses_initial_design:
            uses_model = False  # Its answers would be an initial design.
        self._llm_agent = LlmAgent(role, settings) if uses_model else None

    async def run_task(
        self,
        tools: ToolClient,
        fitting_id: str,
        instruction: str = "",
        back_photo: str | None = None,
        only: Sequence[str] = (),
    ) -> AgentResult:
        """Do the role's task once. Only a language model reads `instruction`.

        The Planner also takes `back_photo`, the path of a photo from behind, and `only`, the names
        of the garments to recover. It keeps the plan of a fitting that already has one.
        """
        fitting = FittingClient(tools, fitting_id)
        if self._role != "planner":
            return AgentResult(new_step=await self._run_turn(fitting, instruction))
        if back_photo:
            await fitting.set_back_view(back_photo)
        if not (await fitting.get_status()).planned:
            await self._run_turn(fitting, instruction, only)
        if self._settings.image_model:
            await generate_auxiliary_views(tools, fitting_id)
        return AgentResult()

    async def _run_turn(
        self, fitting: FittingClient, instruction: str, only: Sequence[str] = ()
    ) -> int | None:
        """Run the model or else the rules, and return the number of the new step, if any."""
        if self._llm_agent:
            with suppress(LimitReachedError):
                return await self._llm_agent.run_task(fitting, instruction, only)
        match self._role:  # The Planner and the Reader accept what the vision networks propose.
            case "planner":
                plain = not self._settings.ablations.uses_initial_design
                await fitting.plan_layers(plain=plain, only=only)
            case "reader":
                return (await fitting.answer_questions()).step
            case "tailor":
                return await self._tailor.make_step(fitting)
            case _:
                await critique_current_step(fitting)
        return None
