"""The tree a caller works in."""
