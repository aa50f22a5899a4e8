"""One file for each protocol, which turns typed requests into its spelling, and reads its replies."""
