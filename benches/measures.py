"""What each test of sets makes of a trial, as rows for which_test.py to sum up."""

import shutil
import subprocess
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

import inputs
import setwise as sw
import trials
from setwise.data.sets import membership

SHARED = {"threads": 1}
TOOLS = ("DESeq2", "edgeR", "voom")
TOP_GENES = 200
#: The KEGG pathways of the tumours whose own cancer has one.
TUMOUR_PATHWAYS = {
    "BLCA": "hsa05219",
    "LUAD": "hsa05223",
    "LUSC": "hsa05223",
    "PRAD": "hsa05215",
    "UCEC": "hsa05213",
}


def of_samples(test, trial, sets, **options):
    design = {"contrast": ("case", "control"), "blocks": trial.blocks, "scale": trial.scale}
    return test(trial.expression, trial.labels, sets, **design, **SHARED, **options)


def adjusted(p_values):
    return pd.Series(stats.false_discovery_control(p_values), p_values.index)


def with_p(table, p_values):
    return table.assign(p_value=p_values, p_adjusted=adjusted(p_values))


def camera(result):
    """limma's camera with its default correlation of 0.01, on the same moderated t."""
    genes, sets = result.genes.loc[result.ranking.index], result.sets.indexed
    z = np.copysign(stats.norm.isf(genes["p_value"] / 2), genes["t"]).to_numpy()
    size, total = sets.sizes, len(z)
    shift = (membership(sets.members, total) @ z / size - z.mean()) * total / (total - size)
    pooled = ((total - 1) * z.var(ddof=1) - shift**2 * size * (total - size) / total) / (total - 2)
    t = shift / np.sqrt(pooled * ((1 + (size - 1) * 0.01) / size + 1 / (total - size)))
    table = pd.DataFrame({"nes": t}, sets.names)
    return with_p(table, pd.Series(2 * stats.t.sf(np.abs(t), total - 2), sets.names))


def are_down(table):
    return table.index.get_level_values(0) == "down"


def of_table(genes, sets, *, with_top):
    """`prerank` and `ora` on a table of results. With no signal, `ora` gets its top genes."""
    tables = {"`prerank`": sw.prerank(genes, sets, **SHARED).table}
    p_values, p_adjusted = (
        genes.filter(regex=names).iloc[:, 0]
        for names in ("^(?i:p.?value)$", "^(p_adjusted|padj|FDR|adj.P.Val)$")
    )
    if with_top:
        is_top = p_values.where(p_adjusted.notna()).rank(method="first") <= TOP_GENES
        p_adjusted = p_adjusted * 0 + np.where(is_top, 0.01, 1)
    listed = sw.ora(genes.assign(**{p_adjusted.name: p_adjusted}), sets, **SHARED)
    if len(listed.table):
        tables["`ora`"] = signed = listed.table.assign(nes=1 - 2 * are_down(listed.table))
        fishers = signed.groupby(level=0, group_keys=False)
        tables["Fisher's test"] = fishers.apply(lambda own: with_p(own, own["p_independent"]))
        bare = sw.ora(listed.lists, sets, background=listed.background, **SHARED).table
        tables["`ora`, a bare list"] = bare.assign(nes=1 - 2 * are_down(bare))
    return tables


def all_tests(trial, sets, *, with_top=False, with_slow=False):
    """By test, a table with `nes p_value p_adjusted`; and the genes' table."""
    plain = of_samples(sw.enrich, trial, sets)
    tables = {
        "`enrich`": plain.table,
        **of_table(plain.genes, sets, with_top=with_top),
        "fgsea's method": with_p(plain.table, plain.table["p_independent"]),
        "camera": camera(plain),
    }
    if with_slow:
        tables["`enrich`, mixed"] = of_samples(sw.enrich, trial, sets, alternative="mixed").table
        permuted = of_samples(sw.gsea, trial, sets).table
        tables["`gsea`"] = permuted.assign(p_adjusted=permuted["fdr"])
    return tables, plain.genes


def called(table):
    """The discoveries' signs, by set."""
    rows = table[table["p_adjusted"] < 0.05]
    return pd.Series(np.sign(rows["nes"]).to_numpy(), rows.index.get_level_values(-1))


def false_calls(source, repeats, seed):
    for signal, side, trial in trials.null_trials(source, repeats, seed):
        collections = dict(trials.collections(trial.species))
        if source == "yeast":
            collections["clusters"] = trials.yeast_clusters()
        for name, sets in collections.items():
            is_null = signal == "none"
            with_slow = is_null and name != "GO" and trial.species == "human"
            for test, table in all_tests(trial, sets, with_top=is_null, with_slow=with_slow)[
                0
            ].items():
                about = {"signal": signal, "side": side, "species": trial.species, "sets": name}
                yield about | {"study": source, "test": test} | rates(table)


def rates(table):
    return {
        "p < 0.05": (table["p_value"] < 0.05).mean(),
        "p < 0.001": (table["p_value"] < 0.001).mean(),
        "A discovery": float(len(called(table)) > 0),
    }


def weighted_sets(source, repeats, seed):
    """False calls in a large study, or the discoveries of a small one."""
    regulons = sw.read_gene_sets(inputs.DATA / "sets/dorothea.csv.gz")
    if source in trials.catalogue(trials.SMALL).index:
        studies = [("real", 0, trials.whole(trials.SMALL, source))]
    else:
        studies = trials.null_trials(source, repeats, seed)
    for signal, _, trial in studies:
        result = of_samples(sw.enrich, trial, regulons)
        independent = len(called(with_p(result.table, result.table["p_independent"])))
        ranked = sw.prerank(result.genes, regulons, **SHARED)
        for test, table in {"`enrich`": result.table, "`prerank`": ranked.table}.items():
            kept = len(called(table)) / independent if independent else np.nan
            yield {"signal": signal, "test": test, "kept": kept} | rates(table)


def cells_by_donor(sets):
    """Every split of eight donors' control cells in two."""
    counts, samples = sw.pseudobulk(inputs.B_CELLS, ["donor", "condition"])
    controls = samples.index[samples["condition"] == "ctrl"]
    for others in combinations(controls[1:], 4):
        labels = pd.Series(np.where(controls.isin(others), "case", "control"), controls)
        yield {"sets": sets} | rates(sw.enrich(counts[controls], labels, sets, **SHARED).table)


def tool_tables(trial, name):
    """Each tool's table of a trial of counts, if R has the tools. They are made once."""
    if trial.scale != "counts" or not shutil.which("Rscript"):
        return {}
    stem = inputs.MADE / "tables" / name
    paths = {tool: stem.with_name(f"{name}.{tool}.csv") for tool in TOOLS}
    if not all(path.exists() for path in paths.values()):
        stem.parent.mkdir(parents=True, exist_ok=True)
        trial.expression.to_csv(f"{stem}.counts.tsv", sep="\t")
        sheet = pd.DataFrame({"group": trial.labels, "block": trial.blocks}).dropna(axis=1)
        sheet.to_csv(f"{stem}.sheet.tsv", sep="\t")
        script = inputs.ROOT / "benches/tables.R"
        subprocess.run(["Rscript", script, stem], check=True, capture_output=True)
    return {tool: pd.read_csv(path, index_col=0) for tool, path in paths.items()}


def false_calls_in_tables(source, repeats, seed):
    for place, (signal, side, trial) in enumerate(trials.null_trials(source, repeats, seed)):
        if side != 3 or signal == "strong":
            continue
        for tool, genes in tool_tables(trial, f"{source}_{seed}_{place}").items():
            for name, sets in trials.collections(trial.species).items():
                for test, table in of_table(genes, sets, with_top=signal == "none").items():
                    about = {"signal": signal, "tool": tool, "sets": name, "study": source}
                    yield about | {"test": test} | rates(table)


def small_experiment(study):
    trial, about = trials.whole(trials.SMALL, study), trials.catalogue(trials.SMALL).loc[study]
    expected, sign = about["expected"].split("|"), 1 if about["direction"] == "up" else -1
    for name, sets in trials.collections(trial.species).items():
        tables, genes = all_tests(trial, sets, with_slow=name == "hallmarks")
        fgseas = called(tables["fgsea's method"])
        for tool, made in tool_tables(trial, study).items():
            ours = of_table(made, sets, with_top=False)
            tables |= {
                f"{test}, {tool}": ours[test] for test in ("`prerank`", "`ora`") if test in ours
            }
        for test, table in tables.items():
            found, ranks = called(table), table["p_value"].groupby(level=-1).min().rank(pct=True)
            is_expected = found.index.isin(expected) & ((found == sign) | ("mixed" in test))
            yield {
                "study": study,
                "sets": name,
                "test": test,
                "changed": (genes["p_adjusted"] < 0.05).sum(),
                "found": len(found),
                "shared": fgseas.index.isin(found.index).sum(),
                "expected": is_expected.any(),
                "rank": ranks.reindex(expected).min(),
            }


def seeds_agree(study, seeds=10):
    """Of the sets that any seed calls, the share that all do."""
    trial = trials.whole(trials.SMALL, study)
    for name, sets in trials.collections(trial.species).items():
        tables = [of_samples(sw.enrich, trial, sets, seed=seed).table for seed in range(seeds)]
        calls = [set(called(table).index) for table in tables]
        if either := set.union(*calls):
            yield {"sets": name, "agreement": len(set.intersection(*calls)) / len(either)}


def replication(source, repeats, seed):
    study = trials.yeast() if source == "yeast" else trials.whole(trials.LARGE, source)
    for repeat in range(repeats):
        three, rest = trials.three_and_the_rest(study, np.random.default_rng([seed, repeat]))
        for name, sets in trials.collections(study.species).items():
            # Sets that the larger study's filter cuts below the least size still have a sign.
            signs = np.sign(
                of_samples(sw.enrich, rest, sets, min_size=1, max_size=5000).table["nes"]
            )
            for test, table in all_tests(three, sets)[0].items():
                found = called(table)
                wrong = (found == -signs.reindex(found.index)).sum()
                about = {"species": study.species, "study": source, "repeat": repeat, "sets": name}
                yield about | {"test": test, "found": len(found), "wrong": wrong}


def large_study(study):
    trial, about = trials.whole(trials.LARGE, study), trials.catalogue(trials.LARGE).loc[study]
    if trial.scale == "counts":
        tables, _ = all_tests(trial, trials.collections("human")["hallmarks"], with_slow=True)
        yield from ({"test": test, "found": len(called(table))} for test, table in tables.items())
    if isinstance(target := TUMOUR_PATHWAYS.get(study, about["target"]), str):
        kegg = sw.read_gene_sets(trials.LARGE / "kegg_2016.gmt")
        for test, table in all_tests(trial, kegg, with_slow=True)[0].items():
            ranks = table["p_value"].groupby(level=-1).min().rank(pct=True)
            yield {"test": test, "kind": about["kind"], "rank": ranks[target]}
