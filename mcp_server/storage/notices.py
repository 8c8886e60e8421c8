"""The notices that a fitting has for its user."""

from mcp_server.storage.fitting import Fitting


def list_notices(fitting: Fitting) -> list[str]:
    """Return the stored notices, and then those that follow from the fitting's current state."""
    notices = fitting.run_log.notices + _describe_assumed_heights(fitting)
    if fitting.photo:
        for name, reason in fitting.photo.rejected_views.items():
            notices.append(f"The generated {name} view was left out: {reason}.")
    capped_agents = [turn.agent for turn in fitting.run_log.transcript if turn.capped]
    for agent in dict.fromkeys(capped_agents):
        notices.append(
            f"The {agent}'s model reached a cap on turns or tokens, so measuring took its place."
        )
    return notices


def _describe_assumed_heights(fitting: Fitting) -> list[str]:
    notices = []
    height = f"{fitting.figure.height:.0f} cm"
    if fitting.figure.height_assumed and fitting.wearer is None:
        notices.append(f"No height was given, so {height} is assumed. Every size scales with it.")
    elif fitting.figure.height_assumed:
        notices.append(f"The person in the photo is assumed to be {height} tall.")
    if fitting.wearer and fitting.wearer.height_assumed:
        notices.append(
            f"The wearer's body gives no height, so {fitting.wearer.height:.0f} cm is assumed. "
            "Add the height to the wearer's measurements."
        )
    return notices
