"""Named sets of genes: each miRNA's targets, and collections of pathways."""

import lzma
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mirlib.downloads import fetch
from mirlib.errors import InputError
from mirlib.names.resolve import matures
from mirlib.paths import DATA
from mirlib.reading.text.files import read_text

ANNOTATION = DATA / "annotation"
EMBEDDED = {"wikipathways": "WikiPathways", "reactome": "Reactome", "hallmark": "Hallmark"}
MSIGDB = "MSigDB 7.5.1"
KEGG_NOTICE = "KEGG is copyright Kanehisa Laboratories; see its terms before any commercial use."
MIRTARBASE_NOTICE = "miRTarBase is free for academic use."
LARGEST_GMT = 256 * 2**20


@dataclass(frozen=True, eq=False, repr=False)
class GeneSets:
    names: pd.Index
    genes: pd.Index  # every gene that is in some set, sorted
    members: csr_array  # sets x genes, 1 for a member
    source: str  # with its release
    notice: str = ""  # terms that its user should know

    @classmethod
    def of(cls, sets: Mapping[str, Iterable[str]], source: str, notice: str = "") -> Self:
        distinct = [set(genes) for genes in sets.values()]
        columns, genes = pd.factorize(np.array([*chain(*distinct)], dtype=object), sort=True)
        starts = np.cumsum([0, *map(len, distinct)])
        members = csr_array((np.ones(len(columns), dtype=np.int32), columns, starts))
        return cls(pd.Index(list(sets)), pd.Index(genes), members.sorted_indices(), source, notice)

    def __getitem__(self, name: str) -> list[str]:
        """The genes of a set. A set that serves several miRNAs answers to each one's name."""
        return self.genes[self.members[[self.rows[name]]].indices].tolist()

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each set's position, by its name and by each of the names that it joins with `/`."""
        return {key: row for row, name in enumerate(self.names) for key in (*name.split("/"), name)}

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.members.indptr)

    def within(self, genes: pd.Index) -> csr_array:
        """`members` with one column for each of `genes`."""
        found = self.genes.get_indexer(genes)
        kept = np.flatnonzero(found >= 0)
        ones, shape = np.ones(len(kept), dtype=np.int32), (len(self.genes), len(genes))
        return self.members @ csr_array((ones, (found[kept], kept)), shape=shape)


@cache
def load_targets(database: str = "mirdb") -> GeneSets:
    """Each mature miRNA's target genes, as predicted by `mirdb` or validated in `mirtarbase`."""
    if database.lower() == "mirdb":
        return GeneSets.of(_embedded("mirdb"), f"miRDB 6, score above 80 ({MSIGDB})")
    if database.lower() == "mirtarbase":
        source = "miRTarBase, strong evidence (up to PubMed ID 28641694)"
        return GeneSets.of(_validated(), source, MIRTARBASE_NOTICE)
    raise InputError(f"Targets come from mirdb or mirtarbase, not from {database!r}.")


def load_pathways(collection: str | Path = "wikipathways") -> GeneSets:
    """`wikipathways`, `reactome`, `hallmark`, `kegg` (downloaded), or any GMT file."""
    name, path = str(collection).lower(), Path(collection).expanduser()
    if name in EMBEDDED:
        return GeneSets.of(_embedded(name), f"{EMBEDDED[name]} ({MSIGDB})")
    if name == "kegg":
        sets = read_gmt(fetch("c2.cp.kegg.v7.5.1.symbols.gmt"))
        return GeneSets.of(sets, f"KEGG ({MSIGDB})", KEGG_NOTICE)
    if not path.is_file():
        choices = ", ".join([*EMBEDDED, "kegg"])
        raise InputError(f"{collection} is neither a GMT file nor one of {choices}.")
    return GeneSets.of(read_gmt(path), path.name)


def read_gmt(path: Path) -> dict[str, list[str]]:
    """A set on each line: its name, a description and its genes, with tabs between them."""
    if path.stat().st_size > LARGEST_GMT:
        raise InputError(f"{path} is over {LARGEST_GMT >> 20} MiB, the limit for a GMT file.")
    return _parse(read_text(path).splitlines(), str(path))


def _parse(lines: list[str], file: str) -> dict[str, list[str]]:
    sets: dict[str, list[str]] = {}
    for number, line in enumerate(lines, 1):
        name, *cells = [cell.strip(' "') for cell in line.split("\t")]
        genes = [cell.upper() for cell in cells[1:] if cell]
        if not genes or name.startswith("#"):  # a title, a comment or an empty set
            continue
        if not name or sets.setdefault(name, genes) != genes:
            raise InputError(f"{file}, line {number}: each set needs a name of its own ({name!r}).")
    if not sets:
        raise InputError(
            f"{file} holds no gene set. A line of a GMT file has a name, a description and the "
            "genes, with tabs between them."
        )
    return sets


def _embedded(name: str) -> dict[str, list[str]]:
    text = lzma.decompress((ANNOTATION / f"{name}.gmt.xz").read_bytes()).decode()
    return _parse(text.splitlines(), name)


def _validated() -> dict[str, list[str]]:
    """The human pairs with a functional effect. The file's names are those of miRBase 21."""
    table = pd.read_csv(fetch("miRTarBase_SE_WR.csv"), encoding="latin-1")
    human = (table[["Species (miRNA)", "Species (Target Gene)"]] == "Homo sapiens").all(axis=1)
    pairs = table[human & (table["Support Type"] == "Functional MTI")]
    sets: dict[str, list[str]] = {}
    for name, genes in pairs.groupby("miRNA")["Target Gene"]:
        for mirna in sorted(matures(name, "21")):
            sets.setdefault(mirna, []).extend(genes.str.upper())
    return sets
