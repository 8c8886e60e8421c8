"""The settings of a run: each role's language model, the usage limits and the ablations."""

from typing import Literal, NamedTuple, get_args

from pydantic import Field

from schemas.base import InputError, Model
from schemas.protocol import ROLES, Role
from schemas.runtime.api_keys import IMAGE_URL_VARIABLE, PROVIDER_KEY_VARIABLES, check_key

SETTINGS_VARIABLE = "DRESSAGENT_SETTINGS"  # It passes `Settings` to an agent's process as JSON.
Effort = Literal["low", "medium", "high", "max"]
Ablation = Literal["refinement", "critic", "measure", "rollback", "memory", "start", "align"]


class ModelSpec(NamedTuple):
    """A language model, as `--model` names it."""

    provider: str
    model: str

    def __str__(self) -> str:
        return f"{self.provider}:{self.model}"


class AblationPolicy(Model):
    """Which parts of a run are enabled. Benchmarks disable them with `--without`."""

    disabled: frozenset[Ablation] = frozenset()

    @property
    def uses_initial_design(self) -> bool:
        """Whether a garment starts from the design that the photo suggests, or from a plain one."""
        return "start" not in self.disabled

    @property
    def refines_layers(self) -> bool:
        """Whether a layer gets any step after its first."""
        return "refinement" not in self.disabled

    @property
    def runs_critic(self) -> bool:
        return self.refines_layers and "critic" not in self.disabled

    @property
    def uses_measurements(self) -> bool:
        """Whether the Tailor may call Fit, and models see measured sizes and overlaps."""
        return "measure" not in self.disabled

    @property
    def allows_rollback(self) -> bool:
        return "rollback" not in self.disabled

    @property
    def keeps_memory(self) -> bool:
        """Whether models see earlier steps, and the notes on their own earlier rounds."""
        return "memory" not in self.disabled

    @property
    def aligns_pose(self) -> bool:
        return self.refines_layers and "align" not in self.disabled


class Settings(Model):
    """What `dressagent run` passes to every agent."""

    models: dict[Role, ModelSpec] = Field(default_factory=dict)  # Other roles follow fixed rules.
    base_url: str | None = None
    effort: Effort | None = None
    image_model: str | None = None
    max_turns: int = 8  # model calls for one task of one agent
    max_tokens: int = 1_000_000  # input and output, for one photo
    ablations: AblationPolicy = AblationPolicy()

    @property
    def image_url(self) -> str | None:
        """The image model's endpoint: `base_url`, unless that uses Anthropic's protocol."""
        providers = {spec.provider for spec in self.models.values()}
        return None if "anthropic" in providers else self.base_url

    def check_keys(self) -> None:
        """Raise `InputError` if a model's API key is missing, or if `base_url` has no model.

        The endpoint at `base_url` needs no key.
        """
        for provider in sorted({spec.provider for spec in self.models.values()}):
            check_key(provider, self.base_url)
        if self.image_model:
            check_key("openai", self.image_url)
        if self.base_url and not (self.models or self.image_model):
            raise InputError("--base-url needs a model there. Add --model openai:ID.")

    def get_server_environment(self) -> dict[str, str]:
        """Return the environment variables to override for the server that a run starts."""
        return {IMAGE_URL_VARIABLE: self.image_url or ""}


def parse_model_options(options: list[str]) -> dict[Role, ModelSpec]:
    """Return each role's model from the values of `--model`.

    `PROVIDER:ID` applies to every role. `ROLE=PROVIDER:ID` overrides it for one, in any order.
    """
    roles: list[Role] = [role for role in ROLES if role != "all"]
    models: dict[Role, ModelSpec] = {}
    for option in sorted(options, key=_has_role_prefix):
        prefix, _, model_id = option.partition(":")
        role_name, _, provider = prefix.strip().casefold().rpartition("=")
        selected_roles = [role for role in roles if role_name in ("", role)]
        if provider not in PROVIDER_KEY_VARIABLES or not model_id.strip() or not selected_roles:
            raise InputError(
                f"--model cannot be {option[:60]!r}. Write anthropic:ID or openai:ID, perhaps "
                f"after a role and =. The roles are {', '.join(roles)}."
            )
        for role in selected_roles:
            models[role] = ModelSpec(provider, model_id.strip())
    return models


def _has_role_prefix(option: str) -> bool:
    return "=" in option.partition(":")[0]


def parse_ablations(options: list[str]) -> AblationPolicy:
    """Return the policy for the values of `--without`, or raise `InputError`."""
    known_names = get_args(Ablation)
    names = {option.strip().casefold() for option in options}
    if not names.issubset(known_names):
        raise InputError(f"--without takes one of {', '.join(known_names)}.")
    return AblationPolicy(disabled=frozenset(name for name in known_names if name in names))
