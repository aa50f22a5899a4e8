"""Text to tree. Knows no function and no variable's value, and never raises on an author's text."""
