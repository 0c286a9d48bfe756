"""From samples to pathways."""
