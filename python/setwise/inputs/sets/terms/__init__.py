"""Gene sets from annotations of genes with the terms of an ontology."""
