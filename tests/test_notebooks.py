import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def has_picture(notebook):
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    return any(kind.startswith("image/") for output in outputs for kind in output.get("data", ()))


def test_the_notebooks_are_found():
    assert len(NOTEBOOKS) >= 5


@each_notebook
def test_it_is_stored_after_one_clean_run(path):
    notebook = nbformat.read(path, as_version=4)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert has_picture(notebook)
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
    text = path.read_text(encoding="utf-8")
    assert not re.search(r"(?<![\w+/])/(home|root|tmp|work|Users)/|site-packages", text)
    assert all((path.parent / link).exists() for link in re.findall(r"\]\(([\w-]+\.ipynb)\)", text))


@pytest.mark.slow
@each_notebook
def test_it_runs(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert has_picture(notebook)
