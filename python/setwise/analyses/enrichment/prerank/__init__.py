"""From a ranking to pathways."""
