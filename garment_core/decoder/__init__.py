"""The learned decoder, which turns a style template into a design. It needs only NumPy."""
