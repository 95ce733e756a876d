"""Standing, walks, budgets and checks: pure functions of records and a time."""
