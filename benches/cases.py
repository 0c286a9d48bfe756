"""What is timed. An input is a path, or a function that returns one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial as of

import inputs as data
import peers
import setwise as sw
from inputs import BCRABL, BCRABL_CLS, GO, HALLMARKS
from setwise import example


@dataclass
class Case:
    name: str
    function: Callable
    inputs: tuple
    peer: Callable | tuple | None = None
    options: dict = field(default_factory=dict)
    #: Whether the peer is compared with the whole command, instead of with the Python call.
    as_command: bool = False
    #: How to read some of the files, where that is not by their usual reader.
    converts: dict = field(default_factory=dict)

    @property
    def peers(self):
        return self.peer if isinstance(self.peer, tuple) else [self.peer] * bool(self.peer)

    @property
    def has_command(self):
        return not self.function.__name__.startswith(("read_", "overlaps"))


def _enrichment():
    small, study = (data.golub, example.SAMPLES, data.golub_sets), (BCRABL, BCRABL_CLS)
    usual, tenfold = (*study, GO), (*study, of(data.go_times, 10))
    sheet, contrast = (BCRABL, data.design, GO), {"contrast": ("BCRABL", "NEG")}
    yield Case("small: Golub × 51 sets", sw.gsea, small, peers.gsea)
    yield Case("bcrabl × hallmarks", sw.gsea, (*study, HALLMARKS), peers.gsea)
    yield Case("bcrabl × GO", sw.gsea, usual, peers.gsea)
    yield Case("bcrabl × Reactome", sw.gsea, (*study, of(data.reactome, 2000)), peers.gsea)
    yield Case("bcrabl × GO, whole command", sw.gsea, usual, peers.gsea_command, as_command=True)
    as_dict = {"sets": lambda path: peers.as_lists(sw.read_gene_sets(path))}
    yield Case("bcrabl × GO, from a dict", sw.gsea, usual, converts=as_dict)
    yield Case("10× sets", sw.gsea, tenfold)
    for times in (10, 100):
        yield Case(f"{times}× permutations", sw.gsea, usual, options={"permutations": times * 1000})
    for how in ("tied", "missing"):
        yield Case(
            f"bcrabl × GO, {how} values", sw.gsea, (of(data.bcrabl_spoilt, how), BCRABL_CLS, GO)
        )
    for genes, samples in [(6000, 100), (60_000, 100), (60_000, 1000)]:
        made = (
            of(data.matrix, genes, samples),
            of(data.halves, samples),
            of(data.skewed, genes, 5000, 2000),
        )
        yield Case(
            f"{genes:,} × {samples:,} × 5,000 skewed sets",
            sw.gsea,
            made,
            options={"max_size": 2000},
        )
    for name, options in {
        "blocks": {"blocks": "batch"},
        "sex and age": {"covariates": "sex,age"},
        "moderated t": {"metric": "moderated_t"},
    }.items():
        yield Case(
            f"bcrabl × GO, {name}", sw.gsea, sheet, options={"label_column": "group", **options}
        )
    yield Case("bcrabl × GO, rotation", sw.gsea, usual, peers.romer, {"null": "rotation"})
    yield Case("small", sw.max_es, small, peers.gsea, options={"contrast": ("AML", "ALL")})
    yield Case("bcrabl × GO", sw.max_es, usual, options=contrast)
    yield Case("10× sets", sw.max_es, tenfold, options=contrast)
    yield Case("small", sw.rank_genes, small[:2], peers.rank_genes)
    yield Case("bcrabl", sw.rank_genes, study, peers.rank_genes)
    yield Case(
        "10× genes",
        sw.rank_genes,
        (of(data.matrix, 90_540, 79), of(data.halves, 79)),
        peers.rank_genes,
    )


def _lists_and_rankings():
    both = peers.rsfgsea, peers.prerank
    yield Case("small", sw.enrich, (data.golub, example.SAMPLES, data.golub_sets))
    yield Case("bcrabl × GO", sw.enrich, (BCRABL, BCRABL_CLS, GO))
    airway, paired = (
        (data.AIRWAY, data.AIRWAY_SAMPLES, GO),
        {"label_column": "dex", "blocks": "celltype"},
    )
    yield Case("airway counts × GO", sw.enrich, airway, peers.camera, paired)
    yield Case("airway counts", sw.check_samples, airway[:2], options=paired)
    large = of(data.matrix, 60_000, 1000), of(data.halves, 1000)
    yield Case("60,000 × 1,000", sw.check_samples, large)
    any_line = {"label_column": "celltype", "blocks": "dex", "contrast": "any"}
    yield Case("airway's four cell lines, any change", sw.enrich, airway, options=any_line)
    lines = [("N61311", other) for other in ("N052611", "N080611", "N061011")]
    for count in (1, 3):
        by_line = {"label_column": "celltype", "blocks": "dex", "contrast": lines[:count]}
        yield Case(f"airway's cell lines, contrasts: {count}", sw.enrich, airway, options=by_line)
    yield Case(
        "bcrabl × GO, mixed", sw.enrich, (BCRABL, BCRABL_CLS, GO), options={"alternative": "mixed"}
    )
    yield Case("small", sw.prerank, (data.golub_ranking, data.golub_sets), peers.prerank)
    yield Case("th1 × Reactome", sw.prerank, (data.TH1, data.REACTOME), both)
    yield Case(
        "10× rankings",
        sw.prerank,
        (of(data.th1_rankings, 10), data.REACTOME),
        converts={"ranking": sw.read_expression},
    )
    for count, signal in (100, "real"), (1000, "real"), (100, "weak"):
        yield Case(
            f"{count:,} rankings of {signal} signal × hallmarks",
            sw.prerank,
            (of(data.screen, count, signal), HALLMARKS),
            peers.rsfgsea,
            converts={"ranking": sw.read_expression},
        )
    for name, sets in ("hallmarks", HALLMARKS), ("GO", GO):
        for count, contrast in (1, ("c1", "c0")), (100, ("each", "c0")):
            given = data.treatments, data.treatment_labels, sets
            options = {"contrast": contrast}
            yield Case(
                f"101 treatments × {name}, contrasts: {count}", sw.enrich, given, None, options
            )
    yield Case("limma × GO", sw.prerank, (data.limma_ranking, GO), both)
    yield Case("lopsided × GO", sw.prerank, (data.lopsided_ranking, GO), peers.prerank)
    yield Case("DESeq2, mostly tied × GO", sw.prerank, (data.deseq2_ranking, GO))
    golub, measured = ({"background": of(data.genes_of, name)} for name in ("golub", "bcrabl"))
    yield Case("small", sw.ora, (data.golub_hits, data.golub_sets), peers.ora, options=golub)
    yield Case("300 genes × GO", sw.ora, (of(data.hits, 300), GO), peers.ora, measured)
    yield Case("100 lists", sw.ora, (of(data.hit_lists, 100), GO), peers.ora, options=measured)
    yield Case("1,000 lists", sw.ora, (of(data.hit_lists, 1000), GO), peers.ora, measured)


def _scores():
    for method, peer in [
        ("ssgsea", peers.score_samples),
        ("gsva", peers.score_samples),
        ("aucell", peers.decoupler),
        ("zscore", None),
    ]:
        score = of(Case, function=sw.score_samples, options={"method": method, "min_size": 15})
        yield score(f"{method}, small", inputs=(data.golub, data.golub_sets), peer=peer)
        yield score(f"{method}, bcrabl × GO", inputs=(BCRABL, GO), peer=peer)
        yield score(f"{method}, 10× samples", inputs=(of(data.bcrabl_wider, 10), GO))


def _cells():
    by_type = {"by": "cell_type"}
    for name, sets in {
        "hallmarks": HALLMARKS,
        "300 pathways": of(data.reactome, 300),
        "1,000 pathways": of(data.reactome, 1000),
    }.items():
        given, options = (of(data.cells, 50_000, "logged"), sets), {"method": "aucell"}
        yield Case(
            f"aucell, 50,000 cells × {name}", sw.score_samples, given, peers.rustscenic, options
        )
    for count in (2500, 100_000):
        name = f"{count:,} cells"
        counts, logged = (of(data.cells, count, scale) for scale in ("counts", "logged"))
        for method, peer in [("ulm", peers.ulm), ("ucell", peers.ucell)]:
            given, options = (logged, HALLMARKS), {"method": method}
            yield Case(
                f"{method}, {name} × hallmarks",
                sw.score_samples,
                given,
                peer,
                options,
            )
        yield Case(
            f"ulm, {name} of counts",
            sw.score_samples,
            (counts, HALLMARKS),
            options={"method": "ulm"},
        )
        yield Case(
            name,
            sw.pseudobulk,
            (counts, "sample"),
            peers.pseudobulk,
            by_type,
        )
        design = {"label_column": "condition", "replicates": "donor", **by_type}
        yield Case(
            f"{name} of ten types × hallmarks", sw.enrich, (counts, None, HALLMARKS), options=design
        )


def _follow_up():
    yield Case("top 20 of bcrabl × GO", sw.explain_overlap, (data.saved_gsea, BCRABL))
    for genes in (300, 3000):
        yield Case(
            f"{genes:,} genes of bcrabl", sw.coregulated_core, (BCRABL, of(data.hits, genes))
        )
    for name, atlas in [("bcrabl", BCRABL), ("10× genes", of(data.matrix, 90_540, 79))]:
        yield Case(name, sw.atlas_sets, (atlas,))
    for name, copies in [("GO's scores", 1), ("10× sets", 10)]:
        yield Case(
            name, sw.regress_trait, (of(data.scores, copies), data.ages), peers.regress_trait
        )
    yield Case("mouse liver", sw.collapse, (data.LIVER, data.LIVER_MAP), peers.collapse)


def _literature():
    build = sw.LiteratureModel.from_documents
    yield Case("small: 1,317 summaries", build, (of(data.summaries, 1317),), peers.model)
    yield Case("13,166 RefSeq summaries", build, (data.SUMMARIES,), peers.model)
    yield Case("bundled names", sw.LiteratureModel.from_annotation, ())
    sizes = {"background": "model", "min_size": 5, "max_size": 2000, "fixed_draws": True}
    yield Case(
        "small: hallmarks", sw.cohesion, (HALLMARKS, data.model), peers.cohesion, options=sizes
    )
    yield Case("GO", sw.cohesion, (GO, data.model), peers.cohesion, sizes)
    yield Case("hallmarks, by default", sw.cohesion, (HALLMARKS,), options={"background": "model"})
    yield Case("10× sets", sw.cohesion, (of(data.go_times, 10), data.model), options=sizes)
    for genes in (10, 100, 1000):
        liver, chosen = (
            (data.LIVER, data.LIVER_MAP, data.model),
            {"genes": of(data.liver_genes, genes), "fixed_draws": True},
        )
        yield Case(
            f"{genes:,} genes of mouse liver",
            sw.probe_quality,
            liver,
            peers.probe_quality,
            options=chosen,
        )
    yield Case("all of mouse liver", sw.probe_quality, (data.LIVER, data.LIVER_MAP))


def _biomarkers():
    yield Case("small", sw.srvs, (data.golub, example.SAMPLES), peers.srvs)
    yield Case("bcrabl", sw.srvs, (BCRABL, BCRABL_CLS), peers.srvs)
    yield Case("10× genes", sw.srvs, (of(data.matrix, 90_540, 79), of(data.halves, 79)), peers.srvs)
    validate, labels = sw.validate_biomarkers, data.cases_and_controls
    yield Case(
        "118 samples × 77 genes", validate, (of(data.candidates, 77), labels), peers.validate
    )
    yield Case("10× genes", validate, (of(data.candidates, 770), labels), peers.validate)
    yield Case("bcrabl", validate, (BCRABL, BCRABL_CLS), peers.validate)
    known = {"relations": data.DATA / "literature/relations.tsv", "entity": "cancer"}
    yield Case("bcrabl's cancer genes", sw.biomarker_study, (BCRABL, BCRABL_CLS), options=known)


def _growth():
    sets = of(data.skewed, 9000, 500)
    for samples in (100, 400):
        study = of(data.matrix, 9000, samples), of(data.patients, samples), sets
        options = {"label_column": "group", "covariates": "patient"}
        yield Case(f"{samples // 2} patients as a covariate", sw.gsea, study, options=options)
    for name, matrix in [("no", data.matrix), ("1%", data.gappy)]:
        study = of(matrix, 9000, 100), of(data.patients, 100), sets
        options = {"label_column": "group", "covariates": "batch"}
        yield Case(f"20 batches, {name} missing values", sw.gsea, study, options=options)
    for count in (5000, 50_000):
        yield Case(f"{count:,} sets", sw.GeneSets.overlaps, (of(data.skewed, 20_000, count),))
    yield Case("top 500", sw.explain_overlap, (data.saved_gsea, BCRABL), options={"top": 500})


def _readers():
    read = of(Case, function=sw.read_expression, peer=peers.read_table)
    yield read("small TSV", inputs=(data.golub,))
    yield read("TSV, 6,000 × 1,000", inputs=(of(data.matrix, 6000, 1000),))
    yield read("TSV, 60,000 × 1,000", inputs=(of(data.matrix, 60_000, 1000),))
    yield read("TSV, 20 × 200,000", inputs=(of(data.matrix, 20, 200_000),), peer=None)
    yield read("bcrabl, gzipped GCT", inputs=(BCRABL,))
    yield read(
        "GEO series matrix", inputs=(data.DATA / "geo/GSE14520-GPL571_series_matrix.txt.gz",)
    )
    yield read("Parquet, 60,000 × 100", inputs=(of(data.parquet, 60_000, 100),))
    yield read("xlsx, 10,000 × 50", inputs=(of(data.workbook, 10_000, 50),))
    for count in (8, 500):
        yield read(
            f"{count} files of STAR", inputs=(of(data.star_folder, count),), peer=peers.read_folder
        )
    yield Case("GO", sw.read_gene_sets, (GO,), peers.read_gene_sets)
    yield Case("42,290 sets", sw.read_gene_sets, (of(data.go_times, 10),), peers.read_gene_sets)
    yield Case("DESeq2", sw.read_ranking, (data.DESEQ2,), peers.read_table)
    yield Case("GPL96", sw.read_id_map, (data.DATA / "geo/GPL96.txt.gz",), peers.read_table)
    yield Case("bcrabl's sheet", sw.read_samples, (data.design,), peers.read_table)


CASES = [
    *_enrichment(),
    *_lists_and_rankings(),
    *_scores(),
    *_cells(),
    *_follow_up(),
    *_literature(),
    *_biomarkers(),
    *_growth(),
    *_readers(),
]
