"""Workflow state, checked against schemas. One mechanism, driven by kinds.toml."""
