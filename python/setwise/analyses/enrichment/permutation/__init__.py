"""Tests that permute or rotate the samples."""
