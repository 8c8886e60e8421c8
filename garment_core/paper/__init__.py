"""A garment's pieces as files: PDF, SVG and DXF."""
