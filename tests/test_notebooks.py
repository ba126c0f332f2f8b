from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.slow

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


def kinds_of_output(notebook):
    cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    return [{kind for output in cell.outputs for kind in output.get("data", ())} for cell in cells]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_draws_what_it_shows_on_github(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    committed = kinds_of_output(notebook)
    for cell in notebook.cells:
        cell.source = cell.source.replace("learn(10_000)", "learn(1)")  # To save time.
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert kinds_of_output(notebook) == committed
    assert any(committed)
