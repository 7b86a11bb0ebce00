"""The closed list of labels that mean normal or cancer, and the words that cast doubt on one."""

import re
from functools import lru_cache

from mirlib.reading.headings import plain

_ORGAN = (
    r"(bladder|brain|breast|cervi(x|cal)|colon(ic)?|colorectal|endometri(um|al)|o?esophag(us|eal)"
    r"|gastric|head and neck|hepatic|kidney|laryngeal|liver|lung|mammary|nasopharyngeal|oral"
    r"|ovar(y|ian)|pancrea(s|tic)|prostate|rect(um|al)|renal|skin|stomach|thyroid|uter(us|ine))"
)
_MATERIAL = (
    r"(tissues?|samples?|specimens?|biopsy|mucosa|epithelium|parenchyma|serum|plasma|blood|urine"
    r"|ffpe|frozen|human|patients?|subjects?|individuals?|donors?|volunteers?|group|rep|replicate)"
)
_KIND = (
    r"(primary|solid|malignant|invasive|metastatic|recurrent|ductal|lobular|papillary|serous"
    r"|urothelial|hepatocellular|(squamous|clear|renal|basal|(non )?small) cell|squamous"
    r"|acute|chronic|myeloid|lympho(cytic|blastic)|(non )?hodgkin|triple negative)"
)
_TUMOUR = r"(tumou?r(s|al|ous)?|cancer(s|ous)?|malignan(t|cy)|neoplastic)"
_DISEASE = (
    rf"({_TUMOUR}|(adeno|cholangio|hepato)?carcinomas?|(osteo|lipo|chondro)?sarcoma|melanoma"
    r"|(glio|neuro|medullo|retino|hepato)blastoma|lymphoma|leuka?emia|glioma|(multiple )?myeloma"
    r"|mesothelioma|hcc|crc|nsclc|pdac|escc|oscc|hnscc|ccrcc|luad|lusc|tnbc)"
)
_HEALTHY = rf"(normals?|healthy|controls?|non ?{_TUMOUR}|cancer free)"
_BESIDE = rf"(({_TUMOUR} )?(adjacent|matched)|paired|solid)"
_AROUND = rf"(of (the )?)?{_ORGAN}|{_MATERIAL}"
_CANCER = re.compile(rf"(({_KIND}|{_AROUND}) )*{_DISEASE} (({_DISEASE}|{_AROUND}) )*")
_NORMAL = re.compile(rf"(({_BESIDE}|{_AROUND}) )*{_HEALTHY} (({_HEALTHY}|adjacent|{_AROUND}) )*")
_LONGEST = 100  # characters; anything longer is a description

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_IDENTIFIER = re.compile(r"\b([a-z]{0,2}|gsm|srr)\d+[a-z]?\b|\d+")  # the P3 of P3_tumour
_WHOSE = re.compile(r"^[\w ]+ patient *[,;:] *", re.IGNORECASE)  # SCC patient, non-cancerous
_UNIT = re.compile(r"\s*[(\[](-?[dΔ]{0,2}C[tqp]|log2|log10|[RCT]PM|RQ)[)\]]$", re.IGNORECASE)
_QUALIFIED = re.compile(r"[+?!~<>]|[-−–]\)?$")  # tumour(-)
_NUMBERING = re.compile(r"(?<=[^\d\s_.,#-])[\s_.,#-]*\d+$")

# These never give a sample its class. They only show that another column may be wrong about it.
_NEAR_TUMOUR = re.compile(
    r"\b(adjacent|adj|nat|uninvolved|surrounding|non ?(tumou?r|cancer|neoplas|malignan)\w*"
    r"|(para|peri|juxta) ?(tumou?r|cancer|carcinoma|neoplas)\w*|tumou?r (distant|absent))\b"
)
_NO_TUMOUR = re.compile(r"\b(normal|healthy|control|benign|margin|distant(?! met))\b|^(n|nt|an)$")


def stem(label: str) -> str:
    """The label without a trailing number."""
    return _NUMBERING.sub("", label)


@lru_cache(maxsize=2**16)
def meaning(label: str) -> bool | None:
    """True for cancer and False for normal, if the whole label is on the list; else None."""
    if len(label) > _LONGEST or _QUALIFIED.search(label):
        return None
    label = _WHOSE.sub("", _UNIT.sub("", label))
    for words in (_words(label), _words(label.casefold())):  # NonTumour, and ccRCC
        if _NORMAL.fullmatch(f"{words} "):
            return False
        if _CANCER.fullmatch(f"{words} "):
            return True
    return None


def is_near_tumour(label: str) -> bool:
    """Whether the label speaks of the tissue around a tumour."""
    return bool(_NEAR_TUMOUR.search(_words(label)))


def may_be_no_tumour(label: str) -> bool:
    words = _words(label) or plain(stem(label))
    return meaning(label) is False or is_near_tumour(label) or bool(_NO_TUMOUR.search(words))


@lru_cache(maxsize=2**16)
def _words(label: str) -> str:
    return " ".join(_IDENTIFIER.sub(" ", plain(_CAMEL.sub(" ", label))).split())
