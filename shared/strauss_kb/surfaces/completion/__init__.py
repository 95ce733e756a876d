"""Tab completion: a script for each shell, which asks the CLI what may come next."""
