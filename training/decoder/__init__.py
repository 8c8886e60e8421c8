"""Training of the encoder, which embeds each answer once, and of the decoder that reads them."""
