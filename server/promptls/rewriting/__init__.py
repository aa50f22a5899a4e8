"""Writes source back, for the editor and for `pin`. Each result is read again before it is given out."""
