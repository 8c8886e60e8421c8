"""Upload, Open, SetBody, List and Delete: managing fittings and their bodies."""

import base64
import io
import re
from datetime import UTC, datetime
from typing import Annotated

from pydantic import Field

from mcp_server.protocol.results import ImageResult
from mcp_server.runtime.authorization import NON_IMAGE_SUFFIXES
from mcp_server.services.body import BodyArguments, change_bodies
from mcp_server.services.opening import OpenRequest, open_or_resume_fitting
from mcp_server.services.photo_corrections import describe_perception, render_mask_sheet
from mcp_server.storage.notices import list_notices
from mcp_server.storage.store import EXPIRY_DAYS, DamagedFittingError, Store, get_expiry_time
from mcp_server.tools.arguments import FittingId
from mcp_server.tools.context import ToolContext
from schemas.base import InputError
from schemas.design.fabric import PRESETS
from schemas.protocol import MAX_UPLOAD_BYTES
from schemas.results.lifecycle import (
    DeleteResult,
    FittingEntry,
    ListResult,
    OpenResult,
    SetBodyResult,
    UploadResult,
)
from vision_core.perception.image_io import encode_png, open_photo
from vision_core.perception.image_metadata import has_image_signature

LIST_PAGE_SIZE = 30
MAX_UPLOAD_NAME_LENGTH = 60

Height = Annotated[
    str | float | None,
    Field(description="Such as 170cm or 5'7\". Of the person in the photo, or else of the wearer."),
]
WearerPath = Annotated[
    str | None,
    Field(description="Who will wear it: a path of measurements, an OBJ or GLB mesh, or SMPL-X."),
]
PhotoBodyPath = Annotated[
    str | None, Field(description="The same for the person in the photo, if that is known.")
]


def upload_file(
    context: ToolContext,
    name: Annotated[str, Field(max_length=255, description="The file's name, with its suffix.")],
    data: Annotated[str, Field(description=f"Up to {MAX_UPLOAD_BYTES // 10**6} MB, in base64.")],
) -> UploadResult:
    """Send a photo, design, body or motion that the server cannot read by path. Gives a name to
    use in place of the path. It lasts for a day; a photo's lasts only until it is opened.
    """
    content = _decode_upload(data)
    file_name = re.sub(r"[^\w .-]", "_", name)[-MAX_UPLOAD_NAME_LENGTH:].strip(" .") or "file"
    if has_image_signature(content) or not file_name.casefold().endswith(NON_IMAGE_SUFFIXES):
        content = encode_png(open_photo(io.BytesIO(content), file_name))  # This drops the metadata.
    return UploadResult(path=context.store.save_upload(file_name, content))


def open_fitting(
    context: ToolContext,
    photo: Annotated[str | None, Field(description="Path of a photo of a dressed person.")] = None,
    design: Annotated[
        str | None, Field(description="Path of an outfit.json or a GarmentCode file.")
    ] = None,
    height: Height = None,
    body: WearerPath = None,
    fabric: Annotated[
        str | None, Field(description=f"For each garment of a design: {', '.join(PRESETS)}.")
    ] = None,
    resume: Annotated[
        str | None,
        Field(description="Any text. The same call then gives the same fitting until its Export."),
    ] = None,
    photo_body: PhotoBodyPath = None,
    temporary: Annotated[
        bool, Field(description=f"Remove the fitting {EXPIRY_DAYS} days after its last use.")
    ] = False,
) -> OpenResult | ImageResult[OpenResult]:
    """Start a fitting from a photo, from a design, or from neither. Gives its id, and for a photo
    Describe's result and picture. With neither, PlanLayers then says what to make.

    A photo's outfit is fitted on the pictured person, and Export regrades it for `body`.
    """
    if photo and design:
        raise InputError("Open takes a photo or a design, not both.")
    if fabric and not design:
        raise InputError("fabric goes with a design. Otherwise, answer fabric.preset.")
    request = OpenRequest(
        photo=photo,
        design=design,
        bodies=BodyArguments(height, body, photo_body),
        fabric=fabric,
        resume_key=resume,
        is_temporary=temporary,
    )
    # The result is built inside the block, so a photo that cannot be described leaves no fitting.
    with open_or_resume_fitting(context, context.store, request) as record:
        notices = list_notices(record)
        if not record.has_photo:
            return OpenResult(fitting=record.id, notices=notices, next=record.next_action)
        description = describe_perception(context, record)
        result = OpenResult(fitting=record.id, notices=notices, **dict(description))
        return ImageResult(result, render_mask_sheet(context, record, description.plan))


def set_body(
    context: ToolContext,
    fitting: FittingId,
    height: Height = None,
    body: WearerPath = None,
    photo_body: PhotoBodyPath = None,
) -> SetBodyResult:
    """Replace the wearer, or the person in the photo. Garments keep their design.

    With a photo, `body` changes only whom Export, Repose and Animate regrade the outfit for. Any
    other change cuts the garments anew, and the open layer gets a free step.
    """
    if height is None and not body and not photo_body:
        raise InputError("SetBody needs a height, a body or a photo_body.")
    with context.store.edit_fitting(fitting) as record:
        change_bodies(context, record, BodyArguments(height, body, photo_body))
    return SetBodyResult(
        height_cm=record.wearer_figure.height, notices=list_notices(record), next=record.next_action
    )


def list_fittings(
    context: ToolContext, skip: Annotated[int, Field(ge=0, description="To see older ones.")] = 0
) -> ListResult:
    """List your fittings, the latest first, 30 at a time. A temporary one has `expires`."""
    fitting_ids = context.store.list_fitting_ids()
    entries = [
        _summarize_fitting(context.store, fitting_id)
        for fitting_id in fitting_ids[skip : skip + LIST_PAGE_SIZE]
    ]
    return ListResult(fittings=[entry for entry in entries if entry], total=len(fitting_ids))


def delete_fitting(context: ToolContext, fitting: FittingId) -> DeleteResult:
    """Delete a fitting for good, with its copy of the photo. Exports to other folders stay."""
    for job in context.jobs.list_accessible_jobs(context.job.caller):
        if job.fitting_id == fitting and job is not context.job:
            job.cancel_event.set()
    context.store.delete_fitting(fitting)
    return DeleteResult(deleted=fitting)


def _decode_upload(data: str) -> bytes:
    """Return the bytes of base64 `data`, which may be a data URI and may hold white space."""
    payload = "".join(data.rpartition(",")[2].split())
    try:
        content = base64.b64decode(payload, validate=True)
    except ValueError:
        raise InputError(
            "data is not base64. If the file is on this machine, give Open its path."
        ) from None
    if len(content) > MAX_UPLOAD_BYTES:
        raise InputError(f"The file is over {MAX_UPLOAD_BYTES // 10**6} MB. Send a smaller one.")
    return content


def _summarize_fitting(store: Store, fitting_id: str) -> FittingEntry | None:
    """Return a fitting's entry for List, or None if another caller has just deleted it."""
    try:
        fitting = store.read_record(fitting_id)
    except (DamagedFittingError, PermissionError) as error:
        return FittingEntry(fitting=fitting_id, name="", steps=0, damaged=True, next=str(error))
    except InputError, FileNotFoundError:
        return None
    expires = None
    if expiry_time := get_expiry_time(fitting.directory):
        expires = datetime.fromtimestamp(expiry_time, UTC).isoformat(timespec="seconds")
    return FittingEntry(
        fitting=fitting_id,
        name=fitting.name,
        steps=len(fitting.history.entries),
        next=fitting.next_action,
        expires=expires,
    )
