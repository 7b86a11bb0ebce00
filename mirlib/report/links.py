"""Links from the overview to what lies behind a figure. A page hides those that lead nowhere."""

from pathlib import PurePosixPath

from mirlib.report.text import Prose

DATA, SEARCH = "01_data_preparation.ipynb", "07_moga_feature_selection.ipynb"
RIVALS, VALIDATION = "08_selector_comparison.ipynb", "10_honest_validation.ipynb"
APPLYING, ASSAY = "11_applying_a_panel.ipynb", "13_from_panel_to_assay.ipynb"
SEVERAL, SURVIVAL = "14_several_classes.ipynb", "15_survival.ipynb"
_PAGES = {"index": "first page", "mirnas": "every miRNA", "manuscript": "manuscript page"}


def behind(*targets: str) -> Prose:
    """Small links to notebooks, tables and other files of a run, each given by its file's name."""
    return Prose(f'<small class="behind">{" ".join(map(_link, targets))}</small>')


def _link(target: str) -> str:
    name, _, place = target.partition("#")
    file = PurePosixPath(name)
    if file.suffix == ".ipynb":
        return f"[notebook {name[:2]}]({target})"
    if file.suffix == ".html":
        return f"[{place.replace('-', ' ').lower() or _PAGES[file.stem]}](../{target})"
    folder = {".csv": "tables/", ".svg": "figures/"}.get(file.suffix, "")
    return f"[{name}](../{folder}{name})"
