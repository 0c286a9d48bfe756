"""Gene sets, from files, tables, ontologies and the bundle."""
