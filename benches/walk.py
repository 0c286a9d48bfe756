"""The cost of the walk for each member and permutation, on one thread.

It is the engine's time with 42,290 sets less its time with 4,229, so ranking is left out. GO's
sets lie within each other, which saves sorting. Random sets of the same sizes do not.
"""

import re
import timeit
from pathlib import Path

import numpy as np

import inputs
import setwise as sw
from setwise import _core

PERMUTATIONS = 512
LEVELS = "avx512", "avx2", "neon"


def seconds(sets, level):
    runner = _core.Runner(1, level, None)
    source = _core.Source.shuffled_genes(
        np.random.default_rng(0).normal(size=len(sets.indexed.genes)), 0
    )
    engine = _core.Engine(
        runner, source, _core.Statistic.running_sum(sets.indexed.members, 1, "two-sided")
    )
    return min(
        timeit.repeat(lambda: engine.run(runner, 0, PERMUTATIONS, None, "nothing"), number=1)
    )


def scattered(sets):
    random, genes = np.random.default_rng(0), np.array(sets.genes)
    return sw.GeneSets({n: random.choice(genes, size, False) for n, size in sets.sizes.items()})


def main():
    nested = [sw.read_gene_sets(inputs.go_times(copies)) for copies in (1, 10)]
    gigahertz = float(re.search(r"cpu MHz\s*: (\S+)", Path("/proc/cpuinfo").read_text())[1]) / 1000
    print(f"The clock is {gigahertz:.1f} GHz.")
    for name, (few, many) in {"GO": nested, "random": map(scattered, nested)}.items():
        steps = (many.sizes.sum() - few.sizes.sum()) * PERMUTATIONS
        for level in filter(LEVELS.__contains__, _core.instruction_sets()):
            nanoseconds = 1e9 * (seconds(many, level) - seconds(few, level)) / steps
            print(f"{name}, {level}: {nanoseconds:.2f} ns, {nanoseconds * gigahertz:.2f} cycles")


if __name__ == "__main__":
    main()
