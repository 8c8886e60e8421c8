"""The `dressagent` command: its subcommands and their options.

Each subcommand imports its implementation inside its handler, which runs after the server has
started. That way the two processes do their imports at the same time.
"""

from pathlib import Path
from typing import Annotated

import typer

from orchestrator.commands.call import format_tool_result, parse_motion, parse_tool_arguments
from orchestrator.commands.console import EXIT_SUCCESS, report_error
from orchestrator.commands.options import (
    MODELS_PANEL,
    AllowanceOption,
    BodyFileOption,
    ClothWidthOption,
    DesignsArgument,
    FabricOption,
    HeightOption,
    HemOption,
    OutputDirectoryOption,
    PhotoBodyFileOption,
    PhotoHeightOption,
    QualityOption,
    RayAddressOption,
    ServerUrlOption,
)
from orchestrator.commands.session import run_session
from orchestrator.connection.client import ToolClient, ToolFailure
from orchestrator.connection.local_server import Endpoint
from orchestrator.connection.tool_options import ExportOptions, OpenOptions
from orchestrator.settings import Effort, Settings, parse_ablations, parse_model_options
from schemas.base import InputError
from schemas.cutting_options import CuttingOptions
from schemas.runtime.command_line import StrictCommand
from schemas.texture import TEXTURE_DIRECTORY

DEFAULT_SETTINGS = Settings()

app = typer.Typer(
    description="Sewing patterns and a draped 3D outfit from one photo.",
    epilog="Start with: dressagent run me.jpg --height 168cm -o out",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


@app.command("run", cls=StrictCommand)
def run_photos(
    context: typer.Context,
    photos: Annotated[
        list[Path],
        typer.Argument(metavar="PHOTO...", resolve_path=True, description="Head to foot is best."),
    ],
    output_directory: OutputDirectoryOption,
    height: PhotoHeightOption = None,
    body: BodyFileOption = None,
    photo_body: PhotoBodyFileOption = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GARMENT", description="Recover just this one, such as shirt or trousers."
        ),
    ] = None,
    back: Annotated[
        Path | None,
        typer.Option(
            metavar="PHOTO", resolve_path=True, description="The same outfit from behind."
        ),
    ] = None,
    quality: QualityOption = "final",
    allowance: AllowanceOption = None,
    hem: HemOption = None,
    cloth_width: ClothWidthOption = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[ROLE=]PROVIDER:ID",
            description="anthropic:ID or openai:ID. It is sent the photo.",
            rich_help_panel=MODELS_PANEL,
        ),
    ] = None,
    base_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL", description="Of vLLM, Ollama or the like.", rich_help_panel=MODELS_PANEL
        ),
    ] = None,
    effort: Annotated[
        Effort | None,
        typer.Option(description="How hard a model reasons.", rich_help_panel=MODELS_PANEL),
    ] = None,
    image_model: Annotated[
        str | None,
        typer.Option(
            metavar="ID",
            description="OpenAI's, for further views. It is sent the photo.",
            rich_help_panel=MODELS_PANEL,
        ),
    ] = None,
    max_turns: Annotated[
        int,
        typer.Option(ge=1, description="Model calls for one task.", rich_help_panel=MODELS_PANEL),
    ] = DEFAULT_SETTINGS.max_turns,
    max_tokens: Annotated[
        int, typer.Option(ge=1, description="For one photo.", rich_help_panel=MODELS_PANEL)
    ] = DEFAULT_SETTINGS.max_tokens,
    without: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PART",
            description="Leave a part out, for benchmarks.",
            rich_help_panel=MODELS_PANEL,
        ),
    ] = None,
    server: ServerUrlOption = None,
    ray: RayAddressOption = None,
) -> None:
    """Recover the outfit in each photo. It stays here unless you name a model or a cluster."""
    try:
        if back and len(photos) > 1:
            raise InputError("--back goes with one photo. Run each pair on its own.")
        cutting = CuttingOptions.from_user_input(
            allowance=allowance, hem=hem, cloth_width=cloth_width
        )
        settings = Settings(
            models=parse_model_options(model or []),
            base_url=base_url,
            effort=effort,
            image_model=image_model,
            max_turns=max_turns,
            max_tokens=max_tokens,
            ablations=parse_ablations(without or []),
        )
        if ray and server:
            raise InputError("With --ray, each node starts its own server. Leave out --server.")
        if ray:
            from orchestrator.distributed.remote_run import run_on_cluster

            paths = {"body": body, "photo-body": photo_body, "back": back}
            file_options = {option: path for option, path in paths.items() if path}
            options = _list_forwarded_options(context)
            raise typer.Exit(run_on_cluster(ray, photos, output_directory, options, file_options))
        settings.check_keys()
    except (InputError, ToolFailure) as error:
        raise typer.Exit(report_error(error)) from None

    async def handle_command(tools: ToolClient, endpoint: Endpoint) -> int:
        from orchestrator.commands.recovery import recover_photos
        from orchestrator.pipeline import RecoveryOptions

        options = RecoveryOptions(
            OpenOptions(height=height, body=body, photo_body=photo_body),
            ExportOptions(quality, cutting.allowance, cutting.hem, cutting.cloth_width),
            back_photo=back,
            only=only or (),
        )
        return await recover_photos(tools, endpoint, photos, output_directory, options, settings)

    allowed_paths = [*photos, output_directory, body, photo_body, back]
    run_session(server, allowed_paths, "orchestrator", handle_command, settings)


@app.command("draft", cls=StrictCommand)
def draft_designs(
    designs: DesignsArgument,
    output_directory: OutputDirectoryOption,
    body: BodyFileOption = None,
    height: HeightOption = None,
    fabric: FabricOption = None,
    allowance: AllowanceOption = None,
    hem: HemOption = None,
    cloth_width: ClothWidthOption = None,
    server: ServerUrlOption = None,
) -> None:
    """Write a design's patterns to print, for its own body or for yours."""
    open_options = OpenOptions(height=height, body=body, fabric=fabric)
    export_options = ExportOptions("patterns", allowance, hem, cloth_width)
    _run_export_session(server, designs, output_directory, open_options, export_options)


@app.command("drape", cls=StrictCommand)
def drape_designs(
    designs: DesignsArgument,
    output_directory: OutputDirectoryOption,
    body: BodyFileOption = None,
    height: HeightOption = None,
    quality: QualityOption = "final",
    fabric: FabricOption = None,
    allowance: AllowanceOption = None,
    hem: HemOption = None,
    cloth_width: ClothWidthOption = None,
    server: ServerUrlOption = None,
) -> None:
    """Write a design's patterns, its 3D drape and its report."""
    open_options = OpenOptions(height=height, body=body, fabric=fabric)
    export_options = ExportOptions(quality, allowance, hem, cloth_width)
    _run_export_session(server, designs, output_directory, open_options, export_options)


@app.command("animate", cls=StrictCommand)
def animate_outfit(
    directory: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", resolve_path=True, description="A folder with an outfit.json."
        ),
    ],
    motion: Annotated[
        str, typer.Option(metavar="FILE.bvh", description="Or walk, or turn.")
    ] = "walk",
    seconds: Annotated[float | None, typer.Option(description="How much of it, up to 20.")] = None,
    server: ServerUrlOption = None,
) -> None:
    """Add an animated GLB, a USD point cache and a GIF to an output folder."""
    motion_source = parse_motion(motion)

    async def handle_command(tools: ToolClient, _: Endpoint) -> int:
        from orchestrator.commands.export import export_animation

        return await export_animation(tools, directory, motion_source, seconds)

    motion_file = motion_source if isinstance(motion_source, Path) else None
    run_session(server, [directory, motion_file], "orchestrator", handle_command)


@app.command("call", cls=StrictCommand)
def call_tool(
    tool: str,
    pairs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", description="JSON, plain text or @file."),
    ] = None,
    server: ServerUrlOption = None,
) -> None:
    """Call one tool, and print its result as JSON."""
    try:
        arguments = parse_tool_arguments(pairs or [])
    except InputError as error:
        raise typer.Exit(report_error(error)) from None

    async def handle_command(tools: ToolClient, _: Endpoint) -> int:
        result = await tools.call_raw(tool, arguments)
        print(format_tool_result(result, arguments.get("fitting")))
        return EXIT_SUCCESS

    paths = [value for value in arguments.values() if isinstance(value, Path)]
    texture_directories = [
        path.with_name(TEXTURE_DIRECTORY) for path in paths if path.suffix.casefold() == ".json"
    ]
    run_session(server, paths + texture_directories, "all", handle_command)


@app.command("doctor", cls=StrictCommand)
def check_installation(server: ServerUrlOption = None) -> None:
    """Check the device, the vision model, the keys and the store. Nothing is sent anywhere."""

    async def handle_command(tools: ToolClient, _: Endpoint) -> int:
        from orchestrator.commands.doctor import print_diagnostics

        return await print_diagnostics(tools)

    run_session(server, [], "orchestrator", handle_command)


def _list_forwarded_options(context: typer.Context) -> list[str]:
    """Return the options of `run` that a cluster's node takes unchanged, each as --name=value."""
    local_names = ("photos", "output_directory", "body", "photo_body", "back", "ray")
    options = []
    for name, parsed in context.params.items():
        if name in local_names or parsed is None:
            continue
        values = parsed if isinstance(parsed, list | tuple) else [parsed]
        options += [f"--{name.replace('_', '-')}={value}" for value in values]
    return options


def _run_export_session(
    server_url: str | None,
    designs: list[Path],
    output_directory: Path,
    open_options: OpenOptions,
    export_options: ExportOptions,
) -> None:
    """Export `designs` on a server that may also read the textures beside each of them."""

    async def handle_command(tools: ToolClient, _: Endpoint) -> int:
        from orchestrator.commands.export import export_designs

        return await export_designs(tools, designs, output_directory, open_options, export_options)

    texture_directories = [design.with_name(TEXTURE_DIRECTORY) for design in designs if design.name]
    allowed_paths = [*designs, *texture_directories, output_directory, open_options.body]
    run_session(server_url, allowed_paths, "orchestrator", handle_command)
