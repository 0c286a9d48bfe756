"""Every subcommand. This imports no analysis, so that `setwise --help` is instant."""

from typing import NamedTuple


class Entry(NamedTuple):
    #: Where its function is, as "module:name".
    function: str
    #: Its line in the list of commands.
    purpose: str
    #: The rest of an example of its use.
    example: str


class Group(NamedTuple):
    purpose: str
    commands: dict[str, "Entry | Group"]


_MODELS: dict[str, Entry | Group] = {
    "medline": Entry(
        "setwise:LiteratureModel.from_medline",
        "From PubMed's titles and abstracts.",
        "gene2pubmed.gz baseline/ --species human --out human.model",
    ),
    "annotation": Entry(
        "setwise:LiteratureModel.from_annotation",
        "From the bundled names of components and pathways.",
        "--species mouse --out mouse.model",
    ),
    "documents": Entry(
        "setwise:LiteratureModel.from_documents",
        "From text by gene.",
        "summaries.tsv --out human.model",
    ),
    "embeddings": Entry(
        "setwise:LiteratureModel.from_embeddings",
        "From vectors made elsewhere.",
        "vectors.tsv --out human.model",
    ),
}

COMMANDS: dict[str, Entry | Group] = {
    "demo": Entry(
        "setwise.cli.demo:demo",
        "Analyse a small leukaemia study, and write its reports.",
        "--out tour",
    ),
    "enrich": Entry(
        "setwise:enrich",
        "Find the pathways that change, from counts or logged values.",
        "counts.csv samples.csv hallmark --label-column treatment --blocks donor --out result",
    ),
    "gsea": Entry(
        "setwise:gsea",
        "Test sets by permuting the samples.",
        "data.gct labels.cls sets.gmt --contrast NGT DMT --out result",
    ),
    "max-es": Entry(
        "setwise:max_es",
        "Test whether the best of all sets beats chance.",
        "data.gct labels.cls sets.gmt --contrast NGT DMT --out result",
    ),
    "prerank": Entry(
        "setwise:prerank",
        "Test sets on a ranking or a table of results.",
        "deseq2.tsv sets.gmt --out result",
    ),
    "ora": Entry(
        "setwise:ora",
        "Test sets on a list of genes.",
        "hits.txt sets.gmt --background measured.txt --out result",
    ),
    "rank-genes": Entry(
        "setwise:rank_genes",
        "Test single genes.",
        "data.tsv samples.tsv --label-column tissue --blocks patient --out result",
    ),
    "score-samples": Entry(
        "setwise:score_samples",
        "Score each set in each sample or cell.",
        "cells.h5ad sets.gmt --method aucell --out scores",
    ),
    "pseudobulk": Entry(
        "setwise:pseudobulk",
        "Add up the counts of each donor's cells.",
        "cells.h5ad donor condition --by cell_type --out summed",
    ),
    "explain-overlap": Entry(
        "setwise:explain_overlap",
        "Find the hits that are a stronger set over again.",
        "result data.gct --out overlap",
    ),
    "coregulated-core": Entry(
        "setwise:coregulated_core",
        "Find the genes of a set that move together.",
        "atlas.tsv oxphos.txt --out core",
    ),
    "atlas-sets": Entry(
        "setwise:atlas_sets",
        "Make sets of genes with like profiles.",
        "atlas.tsv --grid 6 6 --out clusters.gmt",
    ),
    "regress-trait": Entry(
        "setwise:regress_trait",
        "Test whether sets' scores predict a trait.",
        "scores samples.tsv --label-column vo2max --covariates age,sex",
    ),
    "cohesion": Entry(
        "setwise:cohesion",
        "Score how alike the literature of each set is.",
        "sets.gmt human.model --background measured.txt --out result",
    ),
    "probe-quality": Entry(
        "setwise:probe_quality",
        "Judge probes by the literature of their neighbours.",
        "probes.tsv GPL96.txt human.model --genes SIRT3 --gold mitocarta.txt --out result",
    ),
    "srvs": Entry("setwise:srvs", "Rank genes as biomarkers.", "data.gct labels.cls --out result"),
    "validate-biomarkers": Entry(
        "setwise:validate_biomarkers",
        "Estimate how well the top genes classify.",
        "data.gct labels.cls --rank-by srvs --rank-by t --out result",
    ),
    "predict": Entry(
        "setwise.cli.panels:predict",
        "Class new samples with a validated panel.",
        "result new_cohort.gct --out classes.tsv",
    ),
    "biomarker-study": Entry(
        "setwise:biomarker_study",
        "Rank, validate and read against what is known.",
        "data.gct labels.cls --relations known.tsv --entity cancer --out result",
    ),
    "rscore": Entry(
        "setwise:rscore", "Count the references that link genes to an entity.", "known.tsv cancer"
    ),
    "subnetwork-enrichment": Entry(
        "setwise:subnetwork_enrichment",
        "Test the neighbours of each entity on a list.",
        "hits.txt known.tsv --background measured.txt --out result",
    ),
    "relations-between": Entry(
        "setwise:relations_between",
        "List the known relations between two groups.",
        "first.txt second.txt known.tsv --out result",
    ),
    "collapse": Entry(
        "setwise:collapse",
        "Combine the rows of each gene into one.",
        "probes.gct hg_u95.chip --how mean --out genes.tsv",
    ),
    "normalize-counts": Entry(
        "setwise:normalize_counts",
        "Normalise counts and take their log2.",
        "counts.tsv --out logged.tsv",
    ),
    "scale-to-reference": Entry(
        "setwise:scale_to_reference",
        "Map each array onto a reference sample.",
        "data.gct --out scaled.tsv",
    ),
    "filter-expressed": Entry(
        "setwise:filter_expressed",
        "Keep the genes that are above a level.",
        "data.gct --level 100 --out expressed.tsv",
    ),
    "collection": Entry(
        "setwise:collection", "Write a bundled collection of sets.", "go_bp --out go.gmt"
    ),
    "fetch-msigdb": Entry(
        "setwise:fetch_msigdb",
        "Download a collection of MSigDB.",
        "h.all --version 2024.1.Hs --out hallmarks.gmt",
    ),
    "fetch-enrichr": Entry(
        "setwise:fetch_enrichr", "Download a library of Enrichr.", "KEGG_2021_Human --out kegg.gmt"
    ),
    "fetch-go": Entry(
        "setwise:fetch_go",
        "Download the Gene Ontology's sets for a species.",
        "bp --species zebrafish --out go_bp.gmt",
    ),
    "fetch-gene-info": Entry(
        "setwise:fetch_gene_info", "Download NCBI's ids of a species' genes.", "zebrafish"
    ),
    "fetch-geo": Entry(
        "setwise:fetch_geo", "Download a record of GEO.", "GSE14520 --platform GPL571"
    ),
    "fetch-literature": Entry(
        "setwise:fetch_literature",
        "Build a model of NCBI's summaries and GeneRIFs.",
        "mouse --out mouse.model",
    ),
    "read-expression": Entry(
        "setwise:read_expression",
        "Write a matrix as setwise reads it.",
        "proteinGroups.txt --out proteins.tsv",
    ),
    "read-samples": Entry(
        "setwise:read_samples",
        "Write a sample sheet as setwise reads it.",
        "GSE14520_series_matrix.txt.gz --out samples.tsv",
    ),
    "read-ranking": Entry(
        "setwise:read_ranking",
        "Write a ranking as setwise reads it.",
        "deseq2.xlsx --sheet day4 --out ranking.tsv",
    ),
    "read-gene-sets": Entry(
        "setwise:read_gene_sets",
        "Write gene sets as a GMT file.",
        "pathways.csv --set-column kegg --gene-column symbol --out sets.gmt",
    ),
    "read-id-map": Entry(
        "setwise:read_id_map",
        "Write an id map as setwise reads it.",
        "GPL96.txt --target ENTREZ_GENE_ID --out map.tsv",
    ),
    "read-relations": Entry(
        "setwise:read_relations",
        "Write relations as setwise reads them.",
        "known.csv --source gene --target disease --out known.tsv",
    ),
    "read-broad": Entry(
        "setwise:read_broad",
        "Open a run of the Broad's GSEA.",
        "my_analysis.Gsea.1590890274474 --out result",
    ),
    "compare-datasets": Entry(
        "setwise.cli.models:compare_datasets",
        "Set results of probe-quality side by side.",
        "liver eye",
    ),
    "nearest-genes": Entry(
        "setwise.cli.models:nearest_genes",
        "List the genes whose literature is like a gene's.",
        "human.model TP53",
    ),
    "shared-terms": Entry(
        "setwise.cli.models:shared_terms",
        "List the terms that tie a list together.",
        "human.model genes.txt",
    ),
    "themes": Entry(
        "setwise.cli.saved:themes", "Group a result's significant sets.", "result --out themes.tsv"
    ),
    "select": Entry(
        "setwise.cli.saved:select",
        "Cut a result to some sets or groups.",
        "result --pattern interferon --out interferon",
    ),
    "plot": Entry(
        "setwise.cli.saved:plot", "Draw a saved result.", "result VOXPHOS --to voxphos.pdf"
    ),
    "export": Entry(
        "setwise.cli.saved:export",
        "Write a saved result in other formats.",
        "result --xlsx result.xlsx --broad for_enrichment_map",
    ),
    "build-model": Group("Build a model of the genes' literature.", _MODELS),
}
