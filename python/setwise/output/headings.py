"""What a report or workbook calls each column, and how it explains it."""

HEADINGS: dict[str, tuple[str, str]] = {
    "label": ("Gene set", ""),
    "name": ("Gene set", "its readable name"),
    "set": ("Id", "the set's own name in its collection"),
    "direction": ("Direction", "what the sign of the effect means"),
    "higher_in": ("Higher in", "the class in which the set's genes are higher"),
    "lower_in": ("Lower in", "the other class of the set's clearest pair"),
    "peak": ("Peak", "the place in the ranking at which the running sum is most extreme"),
    "collection": ("Collection", "where the set is from"),
    "gene": ("Gene", "its id in the data"),
    "symbol": ("Symbol", "the gene's short name"),
    "log_fold_change": ("Fold change (log2)", "1 is a doubling, and −1 a halving"),
    "t": ("Moderated t", "the gene's change over its standard error"),
    "F": ("Moderated F", "how clearly the gene differs among the classes"),
    "mean": ("Mean", "the gene's mean over the samples, in log2"),
    "theme": ("Theme", "significant sets that the same genes drive, named after one of them"),
    "sets": ("Sets", "how many the theme has"),
    "representative": ("Representative", "the set that a theme is named after"),
    "key_genes": ("Key genes", "those that drive most of a theme's sets"),
    "members": ("Members", "the ids of a theme's sets"),
    "size": ("Genes", "how many of the set's genes were tested"),
    "p_adjusted": (
        "Adjusted p",
        "allows for the number of tests. Of the rows under 0.05, about 5% at most are chance",
    ),
    "fdr": ("FDR", "the expected share of chance findings among rows at least this strong"),
    "fwer": ("FWER", "the chance that anything would be this strong by accident"),
    "nes": (
        "Effect (NES)",
        "how far the set's genes lie towards one end of the ranking. Random sets score about ±1",
    ),
    "es": ("Score (ES)", "the enrichment score, before it is scaled for the set's size"),
    "odds_ratio": (
        "Odds ratio",
        "how much likelier the set's genes are to be in the list; 1 is no more",
    ),
    "p_value": ("Raw p", "does not allow for the number of tests"),
    "p_independent": (
        "Raw p if independent",
        "takes genes as independent, so is too small to call by",
    ),
    "inflation": ("Inflation", "how much the genes' correlation widens the noise; 1 is not at all"),
    "reads": ("Reads", "the sample's counts in all"),
    "genes_detected": ("Genes detected", "how many have a value above the lowest"),
    "correlation": ("Correlation", "with the sample that is most like it"),
    "weight": ("Weight", "under 1 for a sample that is clearly noisier than the rest"),
    "flag": ("Flag", "empty if the sample looks sound"),
    "log2_error": ("Error of p (log2)", "the sampling error of the p-value"),
    "leading_edge": ("Leading edge", "the genes that drive the set's score"),
    "genes": ("Driving genes", "the set's genes that are in the list"),
    "terms": ("Terms", "the words that do most to tie the set's genes together"),
    "central_genes": ("Central genes", "those whose text is most like the rest of the set's"),
    "own_gene": (
        "Own gene",
        "how well the probe's neighbours suit its gene. Another gene's profile gets 0.5 on average",
    ),
    "intensity": ("Intensity", "the probe's mean, in log2"),
    "spread": ("Spread", "the probe's standard deviation, in log2"),
    "agreement": ("Agreement", "the probe's best correlation with another of its gene"),
    "recommended": (
        "Recommended",
        "the gene's best probe, by own gene, intensity, spread and agreement",
    ),
    "overlap": ("In the list", "how many of the set's genes are in the list"),
    "expected": ("Expected", "how many would be by chance"),
    "fold_enrichment": ("Fold enrichment", "the number in the list, over the number expected"),
}


def heading_of(name: str) -> tuple[str, str]:
    if name.startswith("in_") and name not in HEADINGS:
        return f"In {name[3:]}", "the mean log2 fold change from the first class to this one"
    return HEADINGS.get(name, (name.replace("_", " ").capitalize(), ""))
