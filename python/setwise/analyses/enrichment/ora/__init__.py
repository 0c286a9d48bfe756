"""From a list to pathways."""
