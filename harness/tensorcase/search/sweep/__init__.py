"""A sweep: the search over many operators, within a budget, beside a replay of the known findings."""
