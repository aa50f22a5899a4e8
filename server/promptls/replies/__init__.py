"""What a reply is expected to be."""
