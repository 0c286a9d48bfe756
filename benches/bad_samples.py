"""Faults planted in real studies, and the level of harder designs: the tables of docs/samples.md.

python benches/bad_samples.py [planted] [alarms] [levels] [--repeats 8] [--seed 1]
"""

import argparse
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import inputs
import measures
import setwise as sw
import trials
from which_test import LEAST_CHANGED, measured, show, with_errors


def flags_of(trial):
    table = sw.check_samples(
        trial.expression, trial.labels, blocks=trial.blocks, scale=trial.scale
    ).table
    return table.loc[table["flag"] != "", "flag"].to_dict()


def changed_in(trial):
    sets = trials.collections(trial.species)["hallmarks"]
    genes = measures.of_samples(sw.enrich, trial, sets).genes
    return genes.index[genes["p_adjusted"] < 0.05]


def thinned(trial, sample, share, random):
    """Logs are thinned as if they were those of 20 million reads."""
    values = trial.expression[sample]
    if trial.scale == "counts":
        return random.binomial(values.round().astype(int), share)
    return np.log2(random.poisson(2**values * (2e7 * share / (2**values).sum())) + 1)


def planted_faults(study, repeats, seed):
    trial = trials.whole(trials.SMALL, study)
    changed = changed_in(trial)
    about = {"study": study, "changed": len(changed)}
    yield about | {"fault": "untouched", "named": bool(flags_of(trial))}
    for repeat in range(repeats):
        random = np.random.default_rng([seed, repeat, *study.encode()])
        picks = [random.choice(own.index) for _, own in trial.labels.groupby(trial.labels)]
        one, other = random.permutation(picks)
        values = trial.expression
        for fault, columns in {
            "failed": {one: thinned(trial, one, 0.001, random)},
            "copy": {one: values[other]},
            "swapped": {one: values[other], other: values[one]},
        }.items():
            flags = flags_of(replace(trial, expression=values.assign(**columns)))
            yield about | {"fault": fault, "named": set(columns) <= set(flags)}
        if trial.scale == "counts" and len(changed):
            shallow = replace(
                trial, expression=values.assign(**{one: thinned(trial, one, 0.02, random)})
            )
            try:
                kept = len(changed_in(shallow)) / len(changed)
            except sw.InputError:
                kept = 0
            yield about | {"fault": "2% depth", "kept": kept}


def swaps_within_a_class(source, repeats, seed):
    for signal, side, trial in trials.null_trials(source, repeats, seed):
        if (signal, side) == ("none", 3):
            yield {"species": trial.species, "Swapped": "swapped" in flags_of(trial).values()}


def alarms(repeats, seed):
    sources = [*trials.OTHER_SPECIES, *trials.catalogue(trials.LARGE).index]
    rows = measured("alarms", partial(swaps_within_a_class, repeats=repeats, seed=seed), sources)
    show(rows.groupby("species")["Swapped"].agg(["mean", "size"]).round(2))


def planted(repeats, seed):
    measure = partial(planted_faults, repeats=repeats, seed=seed)
    rows = measured("planted", measure, trials.catalogue(trials.SMALL).index)
    rows = rows[(rows["changed"] >= LEAST_CHANGED) | (rows["fault"] == "untouched")]
    by_fault = rows.astype({"named": float}).groupby("fault", sort=False)
    shares = {"Named": by_fault["named"].mean(), "Genes kept": by_fault["kept"].median()}
    show(
        pd.DataFrame(shares).map("{:.0%}".format, na_action="ignore").assign(Trials=by_fault.size())
    )


def nested(alike, random):
    """Three subjects a side, each seen three times with a third of another sample's noise."""
    subjects = trials.split(alike, 3, random).labels
    logs = trials.logs_of(alike)
    logs = logs[logs.mean(axis=1) > 3] if alike.scale == "counts" else logs
    noise = logs.sub(logs.mean(axis=1), axis=0).to_numpy()[
        :, random.integers(logs.shape[1], size=18)
    ]
    noise += random.normal(size=noise.shape) * noise.std(axis=1, keepdims=True)
    values = (logs[subjects.index.repeat(3)] + noise / 3).set_axis(
        list(map(str, range(18))), axis=1
    )
    design = {
        "blocks": list(subjects.index.repeat(3)),
        "scale": "log",
        "contrast": ("case", "control"),
    }
    return values, list(subjects.repeat(3)), design


def any_change(alike, random):
    chosen = random.permutation(alike.labels.index)[:9]
    return alike.expression[chosen], list("aaabbbccc"), {"contrast": "any", "scale": alike.scale}


def with_real_gaps(alike, random):
    """As many genes as a real pull-down has proteins, each with the gaps of one of like mean."""
    proteins = sw.read_expression(inputs.DATA / "proteins/proteinGroups.txt.gz")
    proteins = proteins.filter(regex="Ubi6|Ctrl").dropna(how="all")
    trial = trials.split(alike, 3, random)
    logs = trials.logs_of(trial)
    means = logs.mean(axis=1).nlargest(8000).sample(len(proteins), random_state=random)
    gaps = proteins.isna().to_numpy()[np.argsort(proteins.mean(axis=1).to_numpy())]
    return logs.loc[means.sort_values().index].mask(gaps), trial.labels, {"scale": "log"}


def one_shallow(alike, random):
    trial = trials.split(alike, 3, random)
    sample = trial.labels.index[0]
    values = trial.expression.assign(**{sample: thinned(trial, sample, 0.02, random)})
    return values, trial.labels, {"scale": "counts", "allow_flagged": True}


DESIGNS = {"Nested subjects": nested, "Any change": any_change, "Real gaps": with_real_gaps}
OF_COUNTS = {"One sample at 2% depth": one_shallow}


def false_calls(source, repeats, seed):
    alike = trials.one_class(source)
    for repeat in range(repeats * (len(alike.labels) >= 9)):
        random = np.random.default_rng([seed, repeat, *source.encode()])
        for design, make in (DESIGNS | OF_COUNTS if alike.scale == "counts" else DESIGNS).items():
            values, labels, options = make(alike, random)
            for name, sets in trials.collections(alike.species).items():
                table = sw.enrich(values, labels, sets, **options, **measures.SHARED).table
                yield {"design": design, "sets": name} | measures.rates(table)


def levels(repeats, seed):
    measure = partial(false_calls, repeats=repeats, seed=seed)
    show(
        with_errors(
            measured("designs", measure, trials.catalogue(trials.LARGE).index), ["design", "sets"]
        )
    )


PARTS = {part.__name__: part for part in (planted, alarms, levels)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--repeats", type=int, default=8)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for tissue in trials.TISSUES if "levels" in arguments.parts else ():
        trials.atlas_file(tissue)
    for part in arguments.parts:
        PARTS[part](arguments.repeats, arguments.seed)
