"""Wiring strauss-kb into other programs' configuration, and taking it out again."""
