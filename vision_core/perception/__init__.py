"""Photos as images, and the arrays and garment masks that the networks derive from them."""
