"""Tables of results, as rankings or as lists of genes."""
