"""A score for each set in each sample."""
