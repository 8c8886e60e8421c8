"""The server's instructions and MCP prompts, which tell an assistant how to use the tools.

Each function's name, parameters and docstring are published as those of a prompt.
"""

import json

INSTRUCTIONS = """\
DressAgent turns a photo of a dressed person into sewing patterns and a draped 3D outfit.
1. Open the photo by its path, with the pictured person's height if you know it, and as `body` the
   measurements of whoever will wear the copy. A picture that is attached to the chat cannot reach
   the tools, so ask for its path. Pass any notices on to the user.
2. Look at Open's picture. If a mask or a limb is badly wrong, mend it with Segment or SetPose.
3. PlanLayers: with no arguments to accept the proposed plan, or with the garments that you see.
4. For each layer, inner first:
   - Answer, with corrections for what you see and the local models miss, such as collars, hoods,
     pockets, pleats and fabric. Questionnaire has the names and values.
   - Match, then Simulate with its edits. Render, and compare. Fit mends one size.
   - Finish. Only Simulate spends the layer's budget of 6.
5. Align, then Export, and tell the user where the files are. Export chooses textures itself. If one
   looks wrong, see its Swatch, call the texture tool that suits it, and Export again.
With no photo, Open with no file, give PlanLayers the garments, and leave out Match and Align.
A slow call gives a job: call Wait with it. Status always says what to call next."""


def recover_outfit(photo: str, height: str = "") -> str:
    """Make patterns and a 3D outfit from a photo, given its path."""
    arguments = json.dumps({"photo": photo, "height": height or None}, ensure_ascii=False)
    return (
        f"Make me the outfit in this photo. These are Open's arguments: {arguments}\n"
        "Settle how each garment is made before its sizes. Trust your eyes over a mask. Tell me "
        f"what was guessed or could not be reproduced.\n\n{INSTRUCTIONS}"
    )


def design_outfit(description: str) -> str:
    """Make patterns and a 3D outfit from a description."""
    return (
        f"Make me an outfit to this description: {json.dumps(description, ensure_ascii=False)}\n"
        "Ask for my height. Open with that and no file, and give PlanLayers each garment with its "
        "nearest style. For each layer, read Questionnaire, give Answer what differs, Render, "
        "Simulate any changes, and Finish. Then use PickColor, and Export."
    )
