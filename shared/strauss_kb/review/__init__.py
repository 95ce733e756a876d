"""A change held against the base: which records it touches, and what kind of change it is."""
