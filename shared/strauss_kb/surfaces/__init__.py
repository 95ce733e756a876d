"""Projections of the command table: argv, help, printed output and JSON Schema."""
