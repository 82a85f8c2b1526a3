"""Read a submission, and find the instructor's cells among the student's."""

import zipfile
from collections import defaultdict
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

UNGRADED = "ungraded"  # the tag of a cell that only draws or reports, and whose failure costs nothing


class Placed(NamedTuple):
    """A place in the notebook: the instructor's cell, the student's, or both.

    ``released`` is the text of ours as students received it.
    """

    ours: NotebookNode | None
    theirs: NotebookNode | None
    released: str = ""


def label(cell: NotebookNode) -> str | None:
    """Return a cell's nbgrader id, if it has one."""
    marker = cell.metadata.get("nbgrader")
    if isinstance(marker, dict) and "grade_id" in marker:
        return str(marker["grade_id"])
    return None


def points(cell: NotebookNode) -> float:
    return cell.metadata.get("nbgrader", {}).get("points", 0)


def is_test(cell: NotebookNode) -> bool:
    return is_grade(cell) and not is_solution(cell) and points(cell) > 0


def is_manual(cell: NotebookNode) -> bool:
    return is_task(cell) or (is_grade(cell) and is_solution(cell))


def is_ungraded(cell: NotebookNode) -> bool:
    return UNGRADED in cell.metadata.get("tags", [])


def read_submission(path: Path) -> NotebookNode:
    """Read a notebook under any name. It is not validated, since editors bend the format in harmless ways."""
    if not path.is_file():
        raise ValueError("it is a link, and not to a file")
    if zipfile.is_zipfile(path):
        raise ValueError("it is an archive or an office document. Unpack any notebook in it, and mark again")
    try:
        return nbformat.convert(nbformat.reader.reads(path.read_bytes()), 4)
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise ValueError("it is not a notebook, or it is cut off") from None


def _names(released: NotebookNode, submitted: NotebookNode) -> list[str | None]:
    """Name each submitted cell by its label, or by its id if an editor has dropped the labels."""
    by_id = {cell.id: label(cell) for cell in released.cells if "id" in cell}
    return [label(cell) or by_id.get(cell.get("id")) for cell in submitted.cells]


def _refuse_another_assignment(known: set[str], names: list[str | None]) -> None:
    """Assignments share a few names, such as "setup", so the names that are not ours must be outnumbered."""
    found = {name for name in names if name is not None}
    if not found & known:
        raise ValueError("it has none of this assignment's cells")
    if len(found - known) >= len(found & known):
        raise ValueError("it is another assignment")


def _likeness(cell: NotebookNode, text: str) -> float:
    return SequenceMatcher(None, cell.source.splitlines(), text.splitlines()).ratio()


def align(source: NotebookNode, released: NotebookNode, submitted: NotebookNode) -> list[Placed]:
    """Pair the student's cells with ours, in the student's order.

    Every copy of an answer cell is paired with it. Of the copies of a locked cell, only the one that is
    most like it is. A cell of ours that is missing gets a place before the next that is there.
    """
    ours = {label(cell): cell for cell in source.cells if label(cell)}
    texts = {label(cell): cell.source for cell in released.cells if label(cell)}
    names = _names(released, submitted)
    _refuse_another_assignment(set(ours), names)

    copies = defaultdict(list)
    for name, cell in zip(names, submitted.cells, strict=True):
        copies[name].append(cell)

    places = []
    for name, cell in zip(names, submitted.cells, strict=True):
        paired = name in ours
        if paired and is_locked(ours[name]):
            paired = cell is max(copies[name], key=lambda copy: _likeness(copy, texts[name]))
        places.append(Placed(ours[name], cell, texts[name]) if paired else Placed(None, cell))

    position = len(places)
    for name, cell in reversed(ours.items()):
        if copies[name]:
            position = next(index for index, place in enumerate(places) if place.ours is cell)
        else:
            places.insert(position, Placed(cell, None, texts[name]))
    return places


def irregularities(places: list[Placed]) -> list[str]:
    """Say what the student did to our cells, besides answering."""
    found = []
    for ours, theirs, released in places:
        if ours is None:
            continue
        if theirs is None:
            found.append(f"cell {label(ours)} is missing")
        elif theirs.cell_type != ours.cell_type:
            found.append(f"cell {label(ours)} is no longer a {ours.cell_type} cell")
        elif is_locked(ours) and theirs.source.split() != released.split():
            found.append(f"cell {label(ours)} differs from ours")
    return found
