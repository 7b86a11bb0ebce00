"""The form of the shipped notebooks. Their outputs are compared by nbval, in `make test`."""

import ast
import importlib
import inspect
import json
import re
import subprocess
import symtable
import sys
from pathlib import Path

import nbformat
import papermill
import pytest
from tiny import write_notebook

from mirlib.parameters import Parameters
from mirlib.paths import NOTEBOOKS
from mirlib.report import kernels, notebooks
from mirlib.report.markdown import to_html

SHIPPED = sorted(NOTEBOOKS.glob("*.ipynb"))
RUN_PAGES = ["../index", "../mirnas", "../manuscript", "../tripod"]
RUN_FILES = ["../panel.json", "../assay.json", "../run.json"]
SANITIZE = Path(__file__).with_name("nbval_sanitize.cfg")
PACKAGES = "lesson quality features selection validation panel biology papers papers.ledger figures"
NAMESPACES = {"mirlib", "mirlib.report", *(f"mirlib.{name}" for name in PACKAGES.split())}
every_notebook = pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem[:2])


def code_cells(path):
    return [cell for cell in notebooks.read(path).content.cells if cell.cell_type == "code"]


def markdown_of(path):
    cells = notebooks.read(path).content.cells
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    said = [data["text/markdown"] for data in outputs if "text/markdown" in data]
    return [cell.source for cell in cells if cell.cell_type == "markdown"] + said


@every_notebook
def test_one_parameters_cell_holds_the_documented_defaults(path):
    tagged = ["parameters" in cell.metadata.get("tags", []) for cell in code_cells(path)]
    assert tagged[0] and sum(tagged) == 1
    defaults = notebooks.read(path).defaults
    own = () if "two classes" in notebooks.read(path).fits else ("source", "time", "event")
    for name in defaults.keys() - own:
        assert defaults[name] == Parameters.model_fields[name].default
    helps = {name: found["help"] for name, found in papermill.inspect_notebook(path).items()}
    assert helps == {name: Parameters.model_fields[name].description for name in defaults}


@every_notebook
def test_every_cell_was_executed_in_order_and_will_be_compared(path):
    cells = code_cells(path)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr"
    assert not re.search("nbval[-_]|raises-exception", path.read_text("utf-8"), re.IGNORECASE)


@every_notebook
def test_nothing_of_one_machine_is_stored(path):
    content = notebooks.read(path).content
    nbformat.validate(content)
    assert content.metadata == kernels.METADATA
    assert all(cell.metadata.keys() <= {"tags"} for cell in content.cells)
    text = re.sub(r'"image/png": "[^"]*"', "", json.dumps(content))
    assert not re.search(r"(?<![\w.])/(home|Users|root|tmp|work|var|opt)/|site-packages", text)


@every_notebook
def test_every_formula_and_link_survives_as_a_page(path):
    names = [other.stem for other in SHIPPED]
    for source in markdown_of(path):
        assert set(re.findall(r"\]\((\w+)\.ipynb", source)) <= set(names)
        page = to_html(source)
        for link in re.findall(r'href="(?!https?:|#)([^"#]*)', page):
            is_table = re.fullmatch(r"\.\./tables/\d\d_\w+\.csv", link)  # of a run's folder
            assert is_table or link.removesuffix(".html") in [*names, *RUN_PAGES, *RUN_FILES]
        prose = re.sub(r"<(pre|code)>.*?</\1>", "", page, flags=re.DOTALL)
        assert not re.search(r"\\[a-zA-Z]|\$|<mi>&amp;", prose), source
        assert 'class="tex"' not in page, source


def test_a_falsified_number_fails_nbval(tmp_path):
    shows = ["print(0.25 * 3)", "show(pd.DataFrame({'a': [0.75]}))", "say('It is {x}.', x=0.75)"]
    imports = "import pandas as pd\nfrom mirlib.report.results import say, show"
    write_notebook(tmp_path / "01_numbers.ipynb", imports, *shows, *shows)
    [(_, executed)] = kernels.execute(notebooks.find(tmp_path), {}, 1, lambda *_: None, tmp_path)
    for cell in executed.cells[-3:]:
        cell.outputs = nbformat.from_dict(
            json.loads(json.dumps(cell.outputs).replace(".75", ".76"))
        )
    nbformat.write(executed, tmp_path / "01_numbers.ipynb")

    nbval = ["--nbval", "--nbval-current-env", "--nbval-sanitize-with", SANITIZE]
    words = [sys.executable, "-m", "pytest", *nbval, "-rf", "--tb=no"]
    printed = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.findall(r"FAILED .*?::Cell (\d)", printed) == ["6", "7", "8"]
    assert "3 failed, 6 passed" in printed


@every_notebook
def test_a_lesson_opens_briefly_and_runs_straight_down(path):
    parameters, *cells = code_cells(path)
    assert len(parameters.source.splitlines()) <= 10
    code = ast.parse("\n".join(cell.source for cell in cells))
    imported = {node.module for node in ast.walk(code) if isinstance(node, ast.ImportFrom)}
    assert {name for name in imported if name.startswith("mirlib")} <= NAMESPACES
    # When the cells are run again, such a variable would be taken for the parameter.
    names = symtable.symtable(ast.unparse(code), path.name, "exec").get_symbols()
    made = {name.get_name() for name in names if name.is_assigned() or name.is_imported()}
    assert not made & Parameters.model_fields.keys()


@every_notebook
def test_every_figure_is_described_in_a_sentence(path):
    outputs = [output for cell in code_cells(path) for output in cell.outputs]
    for output in (output for output in outputs if "image/png" in output.get("data", {})):
        assert re.fullmatch(r"[A-Z]\S*( \S+){4,}\.", output.metadata["image/png"]["alt"])


@pytest.mark.parametrize("namespace", sorted(NAMESPACES))
def test_a_namespace_holds_what_it_lists(namespace):
    module = importlib.import_module(namespace)
    for name in getattr(module, "__all__", ()):
        assert not inspect.ismodule(getattr(module, name)), f"a module hides {name}"
        assert name in dir(module)
