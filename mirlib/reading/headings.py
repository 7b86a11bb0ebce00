"""The headings under which people and programs write things that are not miRNA levels."""

import re
import unicodedata
from functools import cached_property, lru_cache


@lru_cache(maxsize=2**17)  # each kind of heading asks again
def plain(heading: str) -> str:
    """Lower-case words with single spaces, so that Sample_ID and sample.id are the same."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", heading).casefold()))


def distinct(header: list[str]) -> list[str]:
    """An empty or a repeated heading gets its column's number."""
    return [
        name if name and name not in header[:j] else f"{name or 'column'} ({j + 1})"
        for j, name in enumerate(header)
    ]


@lru_cache(maxsize=2**15)
def numberless(heading: str) -> str:
    """With 0 for each number, so that S1 and S12 are alike."""
    return re.sub(r"\d+", "0", heading)


class Headings:
    """`heading in Headings(pattern)`, whatever its case and punctuation."""

    def __init__(self, pattern: str) -> None:
        self.words = pattern

    @cached_property
    def pattern(self) -> re.Pattern:
        return re.compile(self.words)  # on demand, since a file needs few of them

    def __contains__(self, heading: str) -> bool:
        return bool(self.pattern.fullmatch(plain(heading)))


SAMPLE = Headings(
    r"(sample|specimen|library|array) ?(s|id|name|no|number|code|barcode)?|id|name|barcode"
    r"|geo accession|gsm|run|hybridization ref"
)
ROW_NAMES = Headings(r"|x|index|unnamed 0|row ?names?")
PATIENT = Headings(
    r"(patient|subject|donor|individual|participant|person|pair)"
    r" ?(id|identifier|no|nr|num|number|code|barcode|name)?"
    r"|(u?subj|pat|pt|mouse|rat|animal) ?(id|no|nr|number)|animal"
    r"|case ?(id|no|number|barcode)|cases? submitter id|(bcr|tcga) (patient|participant) barcode"
)
CLASS = Headings(
    r"y|(class|label|group|target|condition|diagnosis|status|outcome|phenotype|disease|type)(e?s)?"
    r"( .*)?|(sample|tissue) ?(type|group|class)|(is |has )?(cancer|tumou?r|malignant|case)"
)
COVARIATE = Headings(
    r"(age|sex|gender|batch|plate|stage|grade|bmi|rin|year|site|survival|smok\w+|total|sum|mean"
    r"|depth|library size|reads)( .*)?"
)
CLINICAL = Headings(
    r"(os|pfs|dfs|rfs|dss|pfi|dfi|efs|dmfs|ttp|fu) ?(time|event|status|months?|days?|years?|stat)?"
    r"|(.* )?(time|event|status|months|days|years|survival|death|dead|deceased|vital|censor\w*"
    r"|relapse|recurrence|progression|response|responder|follow ?up|metastas[ie]s|nodes?|stage"
    r"|grade|age|subtype|histology|treatment|therapy|purity|score|risk|cluster|label|class|group"
    r"|case control|weight|height|size|race|ethnicity|diagnosis|outcome)( .*)?"
    r"|(pc|pca|umap|t ?sne|dim|comp|factor|sv|ruv|w) ?\d{1,3}|[pc]?[tnm]|tnm"
    r"|psa|cea|afp|ecog|gleason"
)
ORGANISM = Headings(r"(organism|species)( ch1)?")
FEATURE = Headings(
    r"(mirna|mir|microrna|gene|probe|probeset|feature|target|detector|assay)s? ?(id|name|symbol)?"
    r"|id ref"
)
ANNOTATION = Headings(
    r"((gene|chr|chrom|mirna|mature|precursor|seq|sequence|genomic|transcript) ?)?"
    r"(start|end|stop|length|width|strand|accession|entrez\w*|position)( id| position)?|len|pos"
    r"|gc( (content|percent|pct|ratio))?"
    r"|chr|chrom(osome)?|seqnames?|description|sequence|precursor|read count|control ?type"
    r"|(row |grand )?(total|sum|mean|median|average|avg|min|max|sd|std ?dev|cv|variance)"
    r"( (counts?|reads|ct|expression|rpm))?|base ?mean|aveexpr|(log2? ?)?(fc|fold ?change)|lfcse"
    r"|stat|fdr|padj|(.* )?(adj )?[pq] ?val(ue)?( \d+)?|(probe( ?set)?|gene) ?id"
    r"|samples above threshold"
)
CODE_CLASS = Headings(r"code ?class|class name")
CT = Headings(r"(raw |mean )?(ct|cq|cp|crt|cт|c t)( (values?|mean))?")
LEVEL = Headings(r"(read |raw )?counts?|reads|value|expression|level|intensity|signal|rpm|cpm")
