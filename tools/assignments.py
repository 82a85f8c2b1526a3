"""Build the student versions of the assignments: no solutions, no hidden tests, and an install cell first."""

import argparse
import copy
from pathlib import Path

import nbformat
from nbgrader import preprocessors
from nbgrader.utils import is_solution

from colab import BOOK, Repository

RELEASED = BOOK / "assignments"
SOURCE = RELEASED / "source"
KEPT = {"nbgrader", "tags"}  # of a cell's metadata
# nbgrader's own steps for a release, less those that need its database.
RELEASE = (
    preprocessors.CheckCellMetadata,
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
)


def sources(private: Path | None = None) -> dict[str, Path]:
    """Map each assignment's name to its notebook with solutions: ours, or those of a private folder."""
    folder = SOURCE if private is None else private / "source"
    found = {path.stem: path for path in sorted(folder.glob("*.ipynb"))}
    if not found:
        raise FileNotFoundError(f"There is no notebook in {folder}.")
    return found


def released_version(source: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Return a copy of an assignment without its solutions and its hidden tests."""
    notebook = copy.deepcopy(source)
    # Editors keep outputs and history in the metadata, and either could give an answer away.
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata = nbformat.from_dict({"kernelspec": kernel})
    for cell in notebook.cells:
        cell.metadata = nbformat.from_dict({key: cell.metadata[key] for key in cell.metadata.keys() & KEPT})
    for step in RELEASE:
        notebook, _ = step().preprocess(notebook, {})
    for cell in notebook.cells:
        cell.source = cell.source.strip()
    return notebook


def student_version(source: Path, repository: Repository) -> nbformat.NotebookNode:
    notebook = released_version(nbformat.read(source, 4))
    has_title = notebook.cells[0].cell_type == "markdown"
    notebook.cells.insert(1 if has_title else 0, repository.install_cell())
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    notebook.metadata.mystnb = {"execution_mode": "off"}  # the book shows it blank
    return notebook


def solved_version(source: Path, repository: Repository) -> nbformat.NotebookNode:
    """Return the student version with the solutions typed in. It still has no hidden tests."""
    notebook = student_version(source, repository)
    solutions = filter(is_solution, nbformat.read(source, 4).cells)
    for blank, solution in zip(filter(is_solution, notebook.cells), solutions, strict=True):
        blank.source = solution.source
    return notebook


def build(private: Path | None = None) -> list[Path]:
    """Write every student version. Those of a private folder stay in it, under ``release/``."""
    folder, repository = RELEASED if private is None else private / "release", Repository.configured()
    written = []
    for source in sources(private).values():
        try:
            notebook = student_version(source, repository)
        except Exception as error:  # nbgrader's do not say which notebook
            raise ValueError(f"{source} is not a valid nbgrader notebook: {error}") from error
        folder.mkdir(exist_ok=True)
        written.append(folder / source.name)
        written[-1].write_text(nbformat.writes(notebook) + "\n", encoding="utf-8")
    return written


def add_private_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--private",
        metavar="FOLDER",
        type=lambda text: Path(text).expanduser(),
        help="use the assignments in FOLDER/source instead of the book's",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_private_option(parser)
    try:
        print(*build(parser.parse_args().private), sep="\n")
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")
