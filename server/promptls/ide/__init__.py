"""Editor features, one a file: an Analysis and positions in, plain data out. No protocol types."""
