"""Run the quick-start notebook and store its outputs, so that a code host shows its pictures."""

from pathlib import Path

import nbclient
import nbformat

PATH = Path(__file__).parents[2] / "notebooks/quick-start.ipynb"


def main():
    notebook = nbformat.read(PATH, as_version=4)
    metadata = dict(notebook.metadata)
    nbclient.execute(notebook, record_timing=False, store_widget_state=False)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if "data" in output]  # not the progress bars
    notebook.metadata = metadata
    nbformat.write(notebook, PATH)


if __name__ == "__main__":
    main()
