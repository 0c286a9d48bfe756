"""Texts, citations and known relations."""
