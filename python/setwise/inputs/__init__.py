"""The way in: every analysis gets its data here, with names matched to indices once."""
