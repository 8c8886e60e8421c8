"""The photo: its garments, keypoints, body, camera and textures."""

# No name here is public. Programs reach this package through the MCP tools.
__all__: list[str] = []
