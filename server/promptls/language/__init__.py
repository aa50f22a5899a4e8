"""What a tree means: settings, types, values, variants and tokens."""
