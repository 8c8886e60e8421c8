"""Training the heads of `vision_core.models` on photos and renders."""
