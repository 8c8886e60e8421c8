"""From a pattern's panels to the pieces that a person cuts, and how to sew them."""
