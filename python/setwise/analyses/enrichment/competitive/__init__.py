"""What `enrich`, `prerank` and `ora` share: random genes as the null, with correlated noise."""
