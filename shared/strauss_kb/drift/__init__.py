"""Anchors held against the code."""
