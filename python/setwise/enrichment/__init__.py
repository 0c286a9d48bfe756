"""Gene set enrichment (Mootha 2003; Subramanian 2005), and the steps that follow a hit."""
