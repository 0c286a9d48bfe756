"""Which groups of genes matter: enrichment, literature cohesion and sparse biomarkers."""

from setwise import _core, example
from setwise.biomarkers.network import (
    RelationsResult,
    relations_between,
    rscore,
    subnetwork_enrichment,
)
from setwise.biomarkers.srvs import SrvsResult, srvs
from setwise.biomarkers.study import StudyResult, biomarker_study
from setwise.biomarkers.validate import ValidationResult, validate_biomarkers
from setwise.enrichment.broad import BroadResult, read_broad
from setwise.enrichment.coregulation import CoreResult, atlas_sets, coregulated_core
from setwise.enrichment.gsea import GseaResult, gsea
from setwise.enrichment.max_es import MaxEsResult, max_es
from setwise.enrichment.ora import OraResult, ora
from setwise.enrichment.overlap import OverlapResult, explain_overlap
from setwise.enrichment.prerank import PrerankResult, prerank
from setwise.enrichment.rank_genes import RankGenesResult, rank_genes
from setwise.enrichment.score_samples import SampleScores, score_samples
from setwise.enrichment.trait import TraitResult, regress_trait
from setwise.errors import InputError, SetwiseWarning
from setwise.gene_sets import GeneSets
from setwise.io.download import fetch_enrichr, fetch_geo, fetch_msigdb
from setwise.io.expression import read_expression
from setwise.io.id_map import read_id_map
from setwise.io.ranking import read_ranking
from setwise.io.relations import read_relations
from setwise.io.samples import read_labels, read_samples
from setwise.io.sets import read_gene_sets
from setwise.literature.cohesion import CohesionResult, cohesion
from setwise.literature.model import LiteratureModel
from setwise.literature.probe_result import ProbeResult, compare_datasets
from setwise.literature.probes import probe_quality
from setwise.prepare import collapse, filter_expressed, normalize_counts, scale_to_reference
from setwise.results import Result, load

__version__ = _core.VERSION

__all__ = [
    "BroadResult",
    "CohesionResult",
    "CoreResult",
    "GeneSets",
    "GseaResult",
    "InputError",
    "LiteratureModel",
    "MaxEsResult",
    "OraResult",
    "OverlapResult",
    "PrerankResult",
    "ProbeResult",
    "RankGenesResult",
    "RelationsResult",
    "Result",
    "SampleScores",
    "SetwiseWarning",
    "SrvsResult",
    "StudyResult",
    "TraitResult",
    "ValidationResult",
    "atlas_sets",
    "biomarker_study",
    "cohesion",
    "collapse",
    "compare_datasets",
    "coregulated_core",
    "example",
    "explain_overlap",
    "fetch_enrichr",
    "fetch_geo",
    "fetch_msigdb",
    "filter_expressed",
    "gsea",
    "load",
    "max_es",
    "normalize_counts",
    "ora",
    "prerank",
    "probe_quality",
    "rank_genes",
    "read_broad",
    "read_expression",
    "read_gene_sets",
    "read_id_map",
    "read_labels",
    "read_ranking",
    "read_relations",
    "read_samples",
    "regress_trait",
    "relations_between",
    "rscore",
    "scale_to_reference",
    "score_samples",
    "srvs",
    "subnetwork_enrichment",
    "validate_biomarkers",
]
