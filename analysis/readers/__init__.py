"""One module per source. Opening, decoding and detection are shared."""
