"""Single cells, read a block at a time or added up by donor."""
