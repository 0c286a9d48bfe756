"""Expression matrices, and the scales that they come on."""
