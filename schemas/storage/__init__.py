"""File storage: atomic writes, the data directory, and output directories with manifests."""
