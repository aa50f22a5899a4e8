"""The gates of CI: a least rate, and no drop against a baseline."""
