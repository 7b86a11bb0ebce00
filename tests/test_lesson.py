"""What a notebook can count on: its parameters, skipping, and the outcomes that it fits."""

import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from tiny import write_notebook

from mirlib import InputError, lesson
from mirlib.report import notebooks
from mirlib.report.results import Results
from mirlib.report.settings import settle

START = "from mirlib import lesson\nfrom mirlib.lesson import skip_if\nlesson.prepare(globals());"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setattr(lesson, "use_theme", lambda: None)
    yield InteractiveShell.instance(user_module=type(lesson)("cells"))
    InteractiveShell.clear_instance()


def run(shell, *cells):
    """The last cell's error, and all that the cells showed."""
    with capture_output() as shown:
        errors = [shell.run_cell(cell, store_history=True).error_in_exec for cell in cells]
    assert not any(errors[:-1])
    texts = [text for output in shown.outputs for text in output.data.values()]
    return errors[-1], "\n".join([shown.stdout, *texts])


def test_a_skipped_cell_takes_along_what_needs_it_and_nothing_else(shell):
    cells = ["skip_if(few, 'Too few.')\na = 1", "b = a + 1", "c = [b for _ in 'xy']", "d = 4"]
    assert run(shell, "seed = 0\nfew = False", START, *cells)[0] is None
    assert shell.user_ns["c"] == [2, 2]

    error, shown = run(shell, "seed = 0\nfew = True", START, *cells)
    assert error is None and shown.count("Skipped") == 3 and shown.count("Too few.") == 1
    assert shell.user_ns.keys() & set("abcd") == {"d"}  # nothing is left of the first cohort

    assert isinstance(run(shell, "print(mistyped, a)")[0], NameError)
    assert "42" in run(shell, "few = False", *cells, "b * 21")[1]


def test_outside_a_notebook_a_skip_is_an_error():
    with pytest.raises(InputError, match="Too few"):
        lesson.skip_if("Too few.")


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["seed = 0\nmax_marker = 3"], "max_markers"),
        (["seed = 0\nLabels = 'type'"], "labels"),
        (["seed = 0", "# Parameters\nnruns = 3"], "n_runs"),
    ],
)
def test_a_misspelt_parameter_is_refused_without_a_traceback(shell, cells, meant):
    error, shown = run(shell, *cells, START)
    assert isinstance(error, InputError)
    assert f"Did you mean {meant}?" in shown and len(shown.strip().splitlines()) == 1
    assert run(shell, "seed = 0", START)[0] is None


def test_later_variables_and_declared_names_are_no_misspellings(shell):
    assert run(shell, "seed = 0", START, "panels = []", "seed = 1", START, START)[0] is None
    assert (
        run(shell, "seed = 0\nseeds = [1]", START.replace("())", "(), own=['seeds'])"))[0] is None
    )


def test_a_parameter_works_without_a_line_in_the_cell(shell):
    run(shell, "seed = 0", "# Parameters\nn_runs = '3'", START)
    assert lesson.default_selector(shell.user_ns).n_runs == 3


def test_a_run_refuses_a_near_miss_only_if_it_is_unused(tmp_path):
    write_notebook(tmp_path / "01_a.ipynb", "print(seeds)", seeds=[1])
    assert notebooks.find(tmp_path)[0].defaults["seeds"] == [1]
    write_notebook(tmp_path / "01_a.ipynb", "print(seed)", max_marker=3)
    with pytest.raises(InputError, match="Did you mean max_markers"):
        notebooks.find(tmp_path)


def test_a_value_typed_into_one_cell_reaches_every_notebook(tmp_path):
    write_notebook(tmp_path / "01_a.ipynb", labels="er", mine=1)
    write_notebook(tmp_path / "02_b.ipynb")
    found = notebooks.find(tmp_path)
    given = settle({"n_runs": "3", "mine": "2"}, found).given
    assert found[1].taken(given) == {"source": "simulated", "labels": "er", "n_runs": 3}
    assert found[0].taken(given)["mine"] == 2


def test_a_run_goes_by_what_a_notebook_declares(tmp_path):
    write_notebook(tmp_path / "02_a.ipynb", "%time 1", "lesson.start(globals(), fits='survival')")
    write_notebook(tmp_path / "13_mine.ipynb", "lesson.start(globals())")
    write_notebook(tmp_path / "15_b.ipynb", "lesson.start(globals(), ['two classes', 'survival'])")
    chosen = notebooks.NotebookSet.of(tmp_path).fitting("two classes")
    assert [notebook.name for notebook in chosen.notebooks] == ["13_mine", "15_b"]
    assert chosen.left_out == {"02_a": "It is for survival, and this study has two classes."}
    assert "--only" not in chosen.arguments(["13_mine", "15_b"])
    with pytest.raises(InputError, match="02_a does not fit"):
        notebooks.NotebookSet.of(tmp_path, ["02"]).fitting("two classes")
    write_notebook(tmp_path / "02_a.ipynb", "lesson.start(globals(), fits='survivl')")
    with pytest.raises(InputError, match="and not 'survivl'"):
        notebooks.find(tmp_path)


def test_a_table_shows_the_classes_names_and_keeps_its_columns(shell, tmp_path):
    table = pd.DataFrame({"mean_normal": [1], "cancer": [2], "cancers": [3]})
    with capture_output() as shown:
        Results(tmp_path, ["ER-", "ER+"]).table("t", table)
    assert shown.outputs[0].data["text/plain"].split()[:4] == ["mean", "ER-", "ER+", "cancers"]
    assert list(pd.read_csv(tmp_path / "tables" / "t.csv")) == list(table)


def test_a_table_shows_lists_and_gaps_in_words(shell):
    table = pd.DataFrame({"names": [list("abcde"), ["f"]], "n": pd.array([None, 2], "Int64")})
    with capture_output() as shown:
        Results(None).table("t", table)
    words = shown.outputs[0].data["text/plain"].split()
    assert " ".join(words) == "names n a, b, c and 2 more f 2"


def test_the_report_says_why_a_notebook_is_left_out(command, tmp_path):
    write_notebook(tmp_path / "in" / "13_mine.ipynb", "save('tables/13_mine.csv', 1)")
    write_notebook(tmp_path / "in" / "14_other.ipynb", "lesson.start(globals(), fits='survival')")
    out = tmp_path / "out"
    assert command("run", "simulated", "--notebooks", tmp_path / "in", "--out", out)[0] == 0
    assert [path.stem for path in out.glob("notebooks/*.ipynb")] == ["13_mine"]
    assert "It is for survival, and this study has two" in (out / "index.html").read_text("utf-8")
