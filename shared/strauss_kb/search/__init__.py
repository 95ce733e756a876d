"""Ranked search over a snapshot's records."""
