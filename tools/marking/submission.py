"""Mark one submission: run its code with our tests, and score those.

This runs the student's code with all the rights of the person who started it.
"""

import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbgrader.utils import determine_grade

from assignments import released_version
from marking.cells import align, irregularities, is_ungraded, label, read_submission
from marking.program import Step, program, redefined, student_ids
from marking.writing import Writing, collect
from oversquash.classroom import LibraryClosed

MOST_STARTS = 8
# Several kernels share the cores, and a stray install must not change the instructor's packages.
SETTINGS = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PIP_NO_INDEX"], "1")

Replies = dict[int, dict[str, Any]]  # the kernel's reply to each step that finished


@dataclass
class Marks:
    """What became of a submission. ``scores`` is empty if it could not be marked at all."""

    student: str = ""
    scores: dict[str, float] = field(default_factory=dict)
    writing: Writing = field(default_factory=Writing)
    problems: list[str] = field(default_factory=list)
    feedback: list[str] = field(default_factory=list)


class _Client(NotebookClient):
    """Keeps only results and errors, so that a loop that prints cannot fill the memory."""

    def output(self, outs: list[NotebookNode], msg: dict[str, Any], *args: Any) -> NotebookNode | None:
        return super().output(outs, msg, *args) if msg["msg_type"] in ("error", "execute_result") else None


def _run_once(notebook: NotebookNode, replies: Replies, timeout: int) -> tuple[int, str] | None:
    """Run in a new kernel and an empty folder. Return the cell that hung or crashed, if any, and how."""
    with tempfile.TemporaryDirectory() as folder:
        client = _Client(notebook, timeout=timeout, allow_errors=True, kernel_name="python3")
        client.shutdown_kernel = "immediate"
        client.on_cell_executed = lambda cell, cell_index, execute_reply: replies.update(
            {cell_index: execute_reply["content"]}
        )
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with client.setup_kernel(cwd=folder, env=os.environ | SETTINGS, **silent):
            for index, cell in enumerate(notebook.cells):
                try:
                    client.execute_cell(cell, index)
                except CellTimeoutError:
                    return index, f"did not finish in {timeout} s"
                except DeadKernelError:
                    return index, "crashed Python"
                if any(item["source"] == "ask_exit" for item in replies.get(index, {}).get("payload", [])):
                    return index, "ended Python"
    return None


def run(steps: list[Step], problems: list[str], timeout: int) -> tuple[list[NotebookNode], Replies]:
    """Run each step as a cell, and return the cells. After a hang or a crash, go again without that step."""
    cells = [nbformat.v4.new_code_cell(step.code) for step in steps]
    notebook = nbformat.v4.new_notebook(cells=cells)
    for _ in range(MOST_STARTS):
        replies: Replies = {}
        stopped = _run_once(notebook, replies, timeout)
        if stopped is None:
            return notebook.cells, replies
        index, how = stopped
        problems.append(f"{steps[index].where} {how}")
        notebook.cells[index].source = ""
        replies.pop(index, None)
    problems.append("the cells after that were not run")
    return notebook.cells, replies


def _first_line(text: object) -> str:
    return str(text).partition("\n")[0][:200]


def _report_error(step: Step, reply: dict[str, Any], marks: Marks) -> None:
    error, message = reply.get("ename"), _first_line(reply.get("evalue"))
    if error == "NoneType":  # the statement ran, and only its value could not be shown
        return
    if step.cell is None:
        if error != LibraryClosed.__name__:  # in cells of their own, students may compare with it
            marks.feedback.append(f"an added cell: {error}: {message}")
    elif is_ungraded(step.cell):
        return
    elif error == LibraryClosed.__name__:
        marks.problems.append(f"{step.where} reached the library")
    elif not step.by_student and not step.earns_points:
        marks.problems.append(f"our {step.where} failed with {error}: {message}")
    elif error == "NotImplementedError":
        marks.feedback.append(f"{label(step.cell)}: no answer")
    elif error == "AssertionError":
        marks.feedback.append(f"{label(step.cell)}: {message}")
    else:
        marks.feedback.append(f"{label(step.cell)}: {error}: {message}")


def _score(steps: list[Step], marks: Marks, timeout: int) -> None:
    cells, replies = run(steps, marks.problems, timeout)
    for index, (step, cell) in enumerate(zip(steps, cells, strict=True)):
        reply = replies.get(index, {})
        if step.earns_points:
            cell.metadata.nbgrader = step.cell.metadata.nbgrader
            # nbgrader takes silence for success, so a test must also be known to have finished.
            finished = reply.get("status") == "ok"
            marks.scores[label(step.cell)] = determine_grade(cell)[0] if finished else 0
        if reply.get("status") == "error":
            _report_error(step, reply, marks)


def _identify(source: NotebookNode, submitted: NotebookNode, marks: Marks) -> None:
    """Record the student's ID, if the assignment asks for one."""
    placeholders = student_ids(source)
    asks_for_one = any(label(cell) == "student" for cell in source.cells)
    typed = student_ids(submitted)
    own = [text for text in typed if text and text not in placeholders]
    if own:
        marks.student = own[0]
        if len({text.casefold() for text in typed}) > 1:
            marks.problems.append("STUDENT is given more than one value")
    elif asks_for_one:
        marks.problems.append("no student ID")


def mark(source: NotebookNode, path: Path, timeout: int = 30) -> Marks:
    """Mark one file. Whatever is wrong with it ends up in ``problems``, and is not raised."""
    marks = Marks()
    released = released_version(source)
    try:
        submitted = read_submission(path)
        _identify(source, submitted, marks)
        places = align(source, released, submitted)
        marks.writing = collect(released, places)
        marks.problems += irregularities(places) + marks.writing.problems
        marks.problems += [f"{name} is defined again below its test" for name in redefined(places)]
        steps = program(source, places)
        if steps:
            _score(steps, marks, timeout)
    except Exception as error:  # a file can be broken in any way, and the next must still be marked
        marks.scores = {}
        marks.problems.append(f"not marked: {_first_line(error) or type(error).__name__}")
    return marks
