"""Results as a person reads them. Only this package imports rich."""
