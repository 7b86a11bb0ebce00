"""What a feature is, by its name: a possible marker, a control, a clinical value, or none."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from mirlib.reading import headings
from mirlib.reading.probes.names import has_mirna_names, is_control, is_mirna
from mirlib.reading.scale.abundance import stem_and_arm


class Role(NamedTuple):
    role: str
    why: str


MARKER = Role("miRNA", "a possible marker")
CONTROL = Role("control", "a control, a spike-in or another probe")
CLINICAL = Role("label", "in the sample sheet")
FOREIGN = Role("dropped", "a probe of another species")
DATE = Role("dropped", "a spreadsheet made a date of its name")
UNKNOWN = Role("dropped", "no miRNA's name")

CLUSTER = 10  # alike miRNAs, such as miR-518 to miR-527, have numbers this close
_HAEMOLYSIS = [23, 451]  # miR-451a over miR-23a
HUMAN = "hsa"
_ONLY_HUMAN = frozenset({HUMAN})
_PLAINLY_HUMAN = re.compile(r"hsa-(mir|let)-\d+[a-z]?(-\d)?(-[35]p)?")
_SPIKED = {"cel", "ath", "osa"}
_VIRUSES = {  # whose miRNAs are measured in the host's samples
    HUMAN: "ebv kshv hcmv hsv1 hsv2 hhv6b hiv1 bkv jcv mcv sv40 ttv",
    "mmu": "mcmv mghv",
    "gga": "mdv1 mdv2 hvt iltv",
    "bta": "bhv1 bhv5 blv bfv",
    "ssc": "prv",
    "mml": "rlcv rrv hbv",
}
_HOSTS = {virus: host for host, viruses in _VIRUSES.items() for virus in viruses.split()}
_COMMON_NAMES = {"human": HUMAN, "mouse": "mmu", "rat": "rno"}
_SPECIES = re.compile(
    r"(?<![a-z0-9])(?!pre|pri|log|raw|rpm|cpm|tpm|exo|new|put|nov|dct|syn|exp)"
    rf"([a-z]{{3}}|{'|'.join(_HOSTS)})[-_. ](?:mir|let|lin|bantam)"
)
_ACCESSION = re.compile(r"mi(mat)?\d{7}")
_NOVEL = re.compile(
    r"(?<![a-z])(novel|nov|new|cand(idate)?|put(ative)?|pred(icted)?|provisional|solexa"
    r"|(un)?conservative)(mir(na)?)?(?![a-z]).*\d"
    r"|^hs_\d|^pc-[35]p-|\d[-_.][35]p\*?$|_(mature|star)$"
    # A place in the genome and a number, as miRDeep2 and its like name what they find.
    r"|^([a-z]{3}[-_])?(\d{1,2}|[xy]|mt|chr(\d+|[ivxym]+|un)\w*|(scaffold|contig)_?\d+"
    r"|[a-z]{2}_?\d{6,}\.\d+)[_:]\d+"
)
_FAMILY = re.compile(r"[a-z]+[-_.](?=\d)")  # a laboratory's own numbering
_OTHER_MOLECULE = re.compile(
    r"(?<![a-z])(pir(na)?|trf|tirna|tsrna|circ(rna)?|lnc(rna)?|gene|protein|ilmn|cg|[nx][mr])[-_.]?\d"
)
_MONTHS = "jan|feb|mar|mär|apr|may|mai|jun|jul|aug|sept?|o[ck]t|nov|de[cz]"
_DATE = re.compile(rf"\d\d?[-. ]+({_MONTHS})(-\d+)?|\d{{4}}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/\d+")
_DERIVED = re.compile(
    r"[^a-z](high|low|group|status|score|risk|class|signature|quartile|index|ha?emolysis"
    r"|260.2[38]0)\b|^(d|δ|delta) ?c[tq].*mir.*mir"
)
_RATIO = re.compile(r"(?<![a-z])ratio(?![a-z])")
_NO_FEATURES = (
    headings.SAMPLE,
    headings.ROW_NAMES,
    headings.FEATURE,
    headings.PATIENT,
    headings.CLASS,
    headings.COVARIATE,
    headings.CLINICAL,
)


def roles(names: Sequence[str], organisms: Iterable[str] = ()) -> list[Role]:
    """Each feature's role. Where the names are not those of miRNAs, an unknown one is a marker.

    `organisms` is what the sample sheet says of the species.
    """
    folded = [name.casefold() for name in names]
    species = [_species(name) for name in folded]
    own = _own_species([found for found in species if found is not None], organisms)
    # Human accessions have become names. More others than miRBase withdrew are other species'.
    unnamed = [i for i, name in enumerate(folded) if _ACCESSION.fullmatch(name)]
    human = species.count(_ONLY_HUMAN)
    if human and len(unnamed) > min(human, 50 + human // 5):
        for i in unnamed:
            species[i] = frozenset({"other"})
    others = [name for name, found in zip(folded, species, strict=True) if found is None]
    stems = Counter(match[0] for match in map(_FAMILY.match, others) if match)
    families = tuple(stem for stem, count in stems.items() if count >= 20)
    if not has_mirna_names(names):
        families = ("",)
    result = [
        _unknown_role(name, families) if found is None else _mirna_role(name, found, own)
        for name, found in zip(folded, species, strict=True)
    ]
    for i in _ratios(folded, result):
        result[i] = CLINICAL
    return result


def _ratios(names: list[str], found: list[Role]) -> list[int]:
    """Ratios of two miRNAs beside single ones. A slash also joins those that one probe measures.

    Those are of one family, or at least have no features of their own.
    """
    doubtful = {i for i, n in enumerate(names) if ("/" in n or "ratio" in n) and found[i] == MARKER}
    if not doubtful:
        return []
    single = {
        stem_and_arm(n) for i, n in enumerate(names) if found[i] == MARKER and i not in doubtful
    }
    single |= {(stem, "") for stem, _ in single}

    def is_ratio(name: str) -> bool:
        parts = {stem_and_arm(part) for part in name.split("/")}
        numbers = sorted(int(n) for stem, _ in parts for n in re.findall(r"\d+", stem))
        unrelated = len(numbers) == len(parts) == 2 and numbers[1] - numbers[0] > CLUSTER
        return (
            bool(_RATIO.search(name)) or numbers == _HAEMOLYSIS or (unrelated and parts <= single)
        )

    return [i for i in doubtful if is_ratio(names[i])] if single else []


@lru_cache(maxsize=2**17)  # a table's rows are judged before its sheet is known, and again after
def _species(name: str) -> frozenset[str] | None:
    """The species' codes in a miRNA's name; None for any other name."""
    if _PLAINLY_HUMAN.fullmatch(name):
        return _ONLY_HUMAN
    return frozenset(_SPECIES.findall(name)) if is_mirna(name) else None


def _mirna_role(name: str, species: frozenset[str], own: str) -> Role:
    if own == HUMAN and _PLAINLY_HUMAN.fullmatch(name):
        return MARKER
    if _DERIVED.search(name):  # such as miR21_high
        return CLINICAL
    species = frozenset(_HOSTS.get(code, code) for code in species)
    if is_control(name) or (own not in species and species & _SPIKED):
        return CONTROL
    if species and own not in species:
        return FOREIGN
    return UNKNOWN if name.endswith("hg") else MARKER  # MIR17HG is a host gene


def _unknown_role(name: str, families: tuple[str, ...]) -> Role:
    if _DATE.fullmatch(name):
        return DATE
    if _NOVEL.search(name) and not is_control(name) and name not in headings.CLINICAL:
        return MARKER
    if name and any(name in kind for kind in _NO_FEATURES):
        return CLINICAL
    if is_control(name):
        return CONTROL
    is_other = families != ("",) and _OTHER_MOLECULE.search(name)
    return MARKER if name and name.startswith(families) and not is_other else UNKNOWN


def _own_species(species: list[frozenset[str]], organisms: Iterable[str]) -> str:
    """The sheet's; else that of most names, with human ahead unless it has under half as many."""
    votes = Counter(code for found in species for code in found if code not in _HOSTS)
    declared = {_code(organism) for organism in organisms} & votes.keys()
    if len(declared) == 1:
        return declared.pop()
    if 2 * sum(votes[code] for code in _SPIKED) <= len(species):
        votes = Counter({code: n for code, n in votes.items() if code not in _SPIKED})
    first, most = next(iter(votes.most_common(1)), (HUMAN, 0))
    return HUMAN if 2 * votes[HUMAN] >= most else first


def _code(organism: str) -> str:
    """miRBase's code, such as mmu for Mus musculus."""
    genus, _, epithet = organism.casefold().partition(" ")
    return _COMMON_NAMES.get(genus, genus[:1] + epithet[:2])
