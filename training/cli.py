"""The `dressagent-train` command: the data set, and each data file that the package ships."""

from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from schemas.base import InputError

app = typer.Typer(
    description="Make the data set, and rebuild the files that DressAgent ships.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
WorkDirectoryOption = Annotated[
    Path, typer.Option("--work", description="For caches and checkpoints.")
]
EpochsOption = Annotated[int, typer.Option(ge=1)]
TRAINING_PACKAGES = ("anny", "datasets", "peft", "pyarrow", "transformers")


@app.command("dataset")
def run_dataset_generation(
    count: Annotated[int, typer.Option(ge=1, le=1_000_000, description="Valid outfits in all.")],
    output_directory: Annotated[
        Path,
        typer.Option(
            "-o", "--out", metavar="DIR", resolve_path=True, description="The folder to write."
        ),
    ],
    seed: Annotated[int, typer.Option(ge=0)] = 0,
    quality: Annotated[
        Literal["preview", "final"], typer.Option(description="2.5 cm or 1 cm triangles.")
    ] = "preview",
    ray_address: Annotated[
        str | None,
        typer.Option(
            "--ray", metavar="ADDRESS", description="Send the work to this Ray cluster's nodes."
        ),
    ] = None,
) -> None:
    """Sample, drape and render layered outfits. A stopped run resumes; a higher count adds more."""
    with _report_input_errors():
        from training.dataset.generate import generate_dataset

        rejections = generate_dataset(output_directory, count, seed, quality, ray_address)
    reasons = "".join(f"; {reason}: {total}" for reason, total in rejections.most_common())
    typer.echo(
        f"Wrote {output_directory}. Its README.md describes it. "
        f"Dropped: {rejections.total()}{reasons}."
    )


@app.command("vision")
def run_vision_training(
    photos: Annotated[
        Path, typer.Argument(description="A folder of ID.jpg photos, ID.png masks and labels.json.")
    ],
    output_directory: Annotated[
        Path, typer.Option("-o", "--out", description="The folder for the weights.")
    ] = Path("vision_core/weights"),
    work_directory: WorkDirectoryOption = Path(".cache/vision"),
    renders: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", description="A data set: tune the parser, and train two more heads."
        ),
    ] = None,
    count: Annotated[int, typer.Option(ge=1, description="Its outfits to use.")] = 800,
    epochs: Annotated[
        int | None, typer.Option(ge=1, description="16, or 3 with --renders.")
    ] = None,
) -> None:
    """Train the finder, the parser, the namer and the router. A stopped run resumes."""
    with _report_input_errors():
        from training.vision.fine_tuning import tune
        from training.vision.labels import Photos
        from training.vision.train import train

        labelled_photos = Photos(photos, work_directory)
        if renders:
            tune(labelled_photos, renders, count, work_directory, output_directory, epochs or 3)
        else:
            train(labelled_photos, work_directory, output_directory, epochs or 16)


@app.command("encoder")
def run_encoder_training(
    model: Annotated[
        str, typer.Option(description="Any causal language model, by its hub name or folder.")
    ] = "HuggingFaceTB/SmolLM2-135M",
    work_directory: WorkDirectoryOption = Path(".cache/decoder"),
    epochs: EpochsOption = 2,
    length: Annotated[int, typer.Option(ge=16, description="The most tokens of a pair.")] = 256,
) -> None:
    """Tune a language model on the drafting source, and embed each answer for the decoder."""
    with _report_input_errors():
        from training.decoder.encoder import train_encoder

        initial_loss, final_loss = train_encoder(model, work_directory, epochs, length)
    typer.echo(
        f"Wrote {work_directory}. "
        f"The loss on held-out pairs went from {initial_loss:.2f} to {final_loss:.2f}."
    )


@app.command("decoder")
def run_decoder_training(
    output_path: Annotated[
        Path, typer.Option("-o", "--out", description="The file for the weights.")
    ] = Path("garment_core/decoder/decoder.safetensors"),
    work_directory: WorkDirectoryOption = Path(".cache/decoder"),
    count: Annotated[int, typer.Option(ge=1, description="Programs to learn from.")] = 200_000,
    epochs: EpochsOption = 1,
    width: Annotated[int, typer.Option(ge=32)] = 96,
    blocks: Annotated[int, typer.Option(ge=1)] = 3,
    rate: Annotated[float, typer.Option(ge=0, description="The peak learning rate.")] = 5e-3,
    dropout: Annotated[float, typer.Option(ge=0, le=0.9)] = 0.0,
    encoded: Annotated[
        bool,
        typer.Option(
            "--encoded", description="Read the encoder's vectors, and learn no embeddings."
        ),
    ] = False,
) -> None:
    """Train the decoder from style templates to designs. A stopped run resumes."""
    with _report_input_errors():
        from training.decoder.train import DecoderSettings, train_decoder

        settings = DecoderSettings(count, epochs, width, blocks, rate, dropout, encoded)
        train_decoder(work_directory, output_path, settings)


@app.command("body")
def run_body_derivation(
    output_path: Annotated[Path, typer.Option("-o", "--out")] = Path("sim_core/body/body.npz"),
) -> None:
    """Derive the body from `anny`, which the `train` extra installs."""
    with _report_input_errors():
        from training.body import derive_body_template

        derive_body_template(output_path)


@app.command("measurements")
def fit_measurement_model(
    data_directory: Annotated[
        Path, typer.Argument(description="The directory that holds ansur2.csv.")
    ],
    output_path: Annotated[Path, typer.Option("-o", "--out")] = Path(
        "garment_core/plausibility.json"
    ),
) -> None:
    """Fit the model that checks body measurements against each other."""
    with _report_input_errors():
        from training.measurements import fit_model

        fit_model(data_directory, output_path)


@contextmanager
def _report_input_errors() -> Generator[None]:
    """Print invalid input or a missing `train` package in one line, and exit with status 2."""
    try:
        yield
    except InputError as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from None
    except ModuleNotFoundError as error:
        if error.name not in TRAINING_PACKAGES:
            raise
        typer.echo(f'This needs {error.name}. In the checkout: pip install ".[train]"', err=True)
        raise typer.Exit(2) from None
