"""Mark a folder of submissions into a CSV file. This runs the students' code, and does not isolate it."""

import argparse
import os
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import nbformat
import pandas as pd

from assignments import add_private_option, sources
from marking.cells import is_manual, is_test, label, points
from marking.submission import Marks, mark
from oversquash._checks import choose
from oversquash._files import atomic_write
from oversquash.graph.io.files import to_csv

# What Jupyter, macOS and Windows leave in a folder unasked.
LITTER = (".ipynb_checkpoints", "__MACOSX", "._*", ".DS_Store", "Thumbs.db", "desktop.ini")


def pictures_folder(output: Path) -> Path:
    return output.with_name(f"{output.stem}-pictures")


def submissions(folder: Path, outputs: list[Path]) -> list[Path]:
    """List the files at any depth, but for litter and for what marking itself has written."""
    written = {path.resolve() for output in outputs for path in (output, pictures_folder(output))}
    found = []
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_litter = any(fnmatch(part, pattern) for part in name.parts for pattern in LITTER)
        is_ours = path.resolve() in written or path.parent.resolve() in written
        if (path.is_symlink() or not path.is_dir()) and not is_litter and not is_ours:
            found.append(name)
    if not found:
        raise FileNotFoundError(f"There is no file to mark in {folder}.")
    return found


def gradebook(source: nbformat.NotebookNode, marked: dict[Path, Marks]) -> pd.DataFrame:
    """Lay out one row for each file. One that could not be marked has no score, which is not a score of 0."""
    tests = [cell for cell in source.cells if is_test(cell)]
    questions = [cell for cell in source.cells if is_manual(cell)]
    copies = Counter(marks.student.casefold() for marks in marked.values() if marks.student)
    rows = []
    for path, marks in marked.items():
        problems = list(marks.problems)
        if copies[marks.student.casefold()] > 1:
            problems.append("another file has the same student ID")
        row = {
            "file": path.as_posix(),
            "student": marks.student,
            "score": sum(marks.scores.values()) if marks.scores else None,
            "out_of": sum(map(points, tests)),
            "left_to_mark": sum(map(points, questions)),
            "problems": "; ".join(dict.fromkeys(problems)),
        }
        for cell in tests:
            row[label(cell)] = marks.scores.get(label(cell))
        row["feedback"] = "\n".join(dict.fromkeys(marks.feedback))
        for cell in questions:
            row[f"{label(cell)} ({points(cell):g} points)"] = marks.writing.answers.get(label(cell), "")
        row["other_text"] = marks.writing.other
        rows.append(row)
    return pd.DataFrame(rows)


def mark_all(
    source: nbformat.NotebookNode, folder: Path, paths: list[Path], *, timeout: int, jobs: int
) -> dict[Path, Marks]:
    marked = {}
    with ProcessPoolExecutor(jobs) as pool:
        results = pool.map(partial(mark, source, timeout=timeout), [folder / path for path in paths])
        for path, marks in zip(paths, results, strict=True):
            marked[path] = marks
            total = f"{sum(marks.scores.values()):g}" if marks.scores else "no score"
            print(f"{str(path)!a}: {total}", *map(ascii, marks.problems), flush=True)
    return marked


def write(table: pd.DataFrame, marked: dict[Path, Marks], output: Path) -> None:
    with atomic_write(output) as scratch:  # Excel needs the byte-order mark to read UTF-8
        scratch.write_text(to_csv(table), encoding="utf-8-sig", errors="replace", newline="")
    for marks in marked.values():
        for name, content in marks.writing.pictures.items():
            pictures_folder(output).mkdir(exist_ok=True)
            (pictures_folder(output) / name).write_bytes(content)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment", help="its name, such as 1-curvatures")
    parser.add_argument(
        "submissions", type=lambda text: Path(text).expanduser(), help="a folder of notebooks"
    )
    add_private_option(parser)
    parser.add_argument("--output", type=Path, help="default: ASSIGNMENT.csv in the folder of submissions")
    parser.add_argument("--overwrite", action="store_true", help="replace the CSV file if it exists")
    parser.add_argument("--timeout", type=positive, default=30, help="seconds for each step (default: 30)")
    jobs = min(4, os.cpu_count() or 1)
    parser.add_argument("--jobs", type=positive, default=jobs, help=f"files at a time (default: {jobs})")
    options = parser.parse_args(arguments)
    try:
        known = sources(options.private)
        name = choose(options.assignment, known, "assignment")
        usual_output = options.submissions / f"{name}.csv"
        output = options.output or usual_output
        if output.exists() and not options.overwrite:
            raise FileExistsError(
                f"{output} exists, and may hold your own marks. Move it, or use --overwrite."
            )
        source = nbformat.read(known[name], 4)
        paths = submissions(options.submissions, [output, usual_output])
        marked = mark_all(source, options.submissions, paths, timeout=options.timeout, jobs=options.jobs)
        table = gradebook(source, marked)
        write(table, marked, output)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")
    print(f"Wrote {output}. {(table.problems != '').sum()} of {len(table)} submissions have a problem.")


if __name__ == "__main__":
    main()
