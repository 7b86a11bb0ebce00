"""Every miRDB target set against a whole pathway collection: GSEApy's offline test, and ours."""

from functools import partial

import gseapy
import numpy as np

from benchmarks.timing import comparison, timed
from mirlib.biology.enrichment import p_values
from mirlib.biology.gene_sets import load_pathways, load_targets

EVERY = 60  # GSEApy is timed on every 60th target set, and scaled to all of them


def measure():
    yield [compare(collection) for collection in ("wikipathways", "reactome")]


def compare(collection: str) -> dict:
    targets, pathways = load_targets(), load_pathways(collection)
    ours, mirlib_seconds = timed(p_values, targets, pathways, repeats=2)

    sets, background = {name: pathways[name] for name in pathways.names}, list(pathways.genes)
    lists = {name: targets[name] for name in targets.names[::EVERY]}
    lists = {name: genes for name, genes in lists.items() if set(genes) & set(background)}
    enrich = partial(gseapy.enrich, gene_sets=sets, background=background)
    theirs, seconds = timed(lambda: {name: enrich(genes).results for name, genes in lists.items()})
    peer_seconds = seconds * len(targets.names) / len(lists)

    for name, table in theirs.items():
        np.testing.assert_allclose(ours.loc[name, table["Term"]], table["P-value"], rtol=1e-6)
    return comparison(
        f"{len(ours):,} target sets against {len(sets):,} pathways ({collection})",
        f"GSEApy {gseapy.__version__}, enrich in a loop",
        peer_seconds,
        mirlib_seconds,
        f"GSEApy timed on {len(lists)} sets and scaled; it also lists genes and the FDR",
    )
