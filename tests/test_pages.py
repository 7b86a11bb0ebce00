import csv

import nbformat
import pytest
from browsing import assert_self_contained, chromium, layout_faults
from tiny import write_notebook

from mirlib.report.markdown import mathml
from mirlib.report.notebooks import NotebookSet
from mirlib.report.run import run_report
from mirlib.report.settings import settle

NAMES = [
    "<img src=x onerror=alert(1)>",
    "</pre></table><script>alert(1)</script>",
    '=HYPERLINK("a","b")',
    "*it's* $a_1$ [b](c.html) `d` &amp; {{ 1 + 1 }}",
]
LESSON = r"""# 1. A lesson

Back to the [overview](00_overview.ipynb), or on to the [ledger](12_absent.ipynb). Here $a_1 < b_1$:

$$\begin{aligned} \mu &= \frac{1}{n} \sum_i x_i \\ y &= \text{if } x < 0 \end{aligned}$$

<details><summary>Answer</summary>

It is $\sqrt{2}$.

</details>
"""
WIDE = f"""# Aside

| miRNA | pathway | p |
|---|---|---|
| hsa-miR-548ar-3p | {"A_LONG_PATHWAY_" * 12} | 0.01 |

{"hsa-miR-21-5p and " * 20} {"x" * 200}
"""
SHOW = """
import matplotlib.pyplot as plt
import pandas as pd
from mirlib.report.results import Results, say

results = Results(Path(out))
results.table(f"{number}_names #1", pd.DataFrame({"miRNA": names}))
for name in names:
    say("Said: {name}", name=name)
print(*names)
results.figure(f"{number}_line", plt.figure(figsize=(2, 1)))
names
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A run whose names hold markup, moved away from where it was made."""
    folder = tmp_path_factory.mktemp("pages")
    overview = (
        "# The answer\n\nSee the [lesson](01_lesson.ipynb) and [its line](../figures/01_line.svg)."
    )
    overview += " Here are [no scores](../tables/10_scores.csv)."
    write_notebook(folder / "00_overview.ipynb", SHOW, prose=overview, number="00", names=[""])
    write_notebook(folder / "01_lesson.ipynb", SHOW, prose=LESSON, number="01", names=[""])
    notebook = nbformat.read(folder / "00_overview.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_markdown_cell(WIDE, metadata={"tags": ["manuscript"]}))
    nbformat.write(notebook, folder / "00_overview.ipynb")
    course = NotebookSet.of(folder)
    run_report(course, settle({"names": NAMES}, course.notebooks), folder / "out")
    return (folder / "out").rename(folder / "moved here")


@pytest.fixture(scope="module")
def page():
    with chromium() as page:
        yield page


def test_a_moved_report_needs_nothing_else(page, report):
    assert_self_contained(page, report)


@pytest.mark.parametrize("name", ["index.html", "notebooks/01_lesson.html"])
def test_names_stay_text_in_pages(page, report, name):
    page.goto((report / name).as_uri())
    assert page.locator("td").all_inner_texts() == NAMES
    assert page.locator(".said").all_inner_texts() == [f"Said: {name}" for name in NAMES]
    assert page.locator("pre.output").first.inner_text().strip() == " ".join(NAMES)
    assert page.locator("img").count() == 1


def test_names_stay_text_in_tables(report):
    with (report / "tables" / "01_names #1.csv").open() as file:
        cells = [row["miRNA"] for row in csv.DictReader(file)]
    assert cells == [*NAMES[:2], f"'{NAMES[2]}", NAMES[3]]


def test_the_index_opens_on_the_answer_and_hides_the_code(page, report):
    page.goto((report / "index.html").as_uri())
    assert page.locator("main > *").first.inner_text() == "The answer"
    assert page.locator(".highlight").count() == 0
    page.get_by_role("link", name="A lesson").click()
    assert "import pandas as pd" in page.inner_text("main")


def test_only_what_the_run_wrote_is_linked(page, report):
    page.goto((report / "index.html").as_uri())
    assert page.get_by_role("link", name="its line").get_attribute("href") == "figures/01_line.svg"
    assert page.get_by_text("no scores").is_visible()
    assert page.get_by_role("link", name="no scores").count() == 0


def test_a_tagged_cell_gets_its_own_page_on_which_everything_fits(page, report):
    page.goto((report / "index.html").as_uri())
    assert "Aside" not in page.inner_text("main")
    page.get_by_role("link", name="For the manuscript").click()
    assert page.inner_text("h1") == "Aside" and layout_faults(page) == []
    page.evaluate("document.querySelectorAll('span').forEach(e => e.replaceWith(e.textContent))")
    faults = " ".join(layout_faults(page))
    assert "1366 px: TABLE overflows" in faults and "hsa-miR-21-5p is broken" in faults


def test_formulas_are_laid_out(page, report):
    page.goto((report / "notebooks" / "01_lesson.html").as_uri())
    assert page.locator("math").count() == 3 and page.locator("mtr").count() == 2
    top, bottom = (part.bounding_box() for part in page.locator("mfrac > *").all())
    assert top["y"] + top["height"] <= bottom["y"]
    assert not page.locator("msqrt").is_visible()
    page.get_by_text("Answer").click()
    assert page.locator("msqrt").is_visible()


def test_a_formula_is_never_markup():
    assert "&lt;b&gt;" in mathml(r"\text{<b>}")
    assert mathml(r"\left( <b>") == r'<code class="tex">\left( &lt;b&gt;</code>'
