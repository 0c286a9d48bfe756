"""The check of a study's samples."""
