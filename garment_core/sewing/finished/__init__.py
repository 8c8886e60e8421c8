"""The measurements of a sewn garment, taken from its sew lines. docs/sewing.md defines each."""
