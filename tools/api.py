"""The library's public objects, part by part, and the check of their docstrings.

`python tools/api.py` checks them all, and `python tools/api.py oversquash.graph ...` only those that are
defined in modules with these prefixes. The API reference and `tests/test_examples.py` use the same list.
"""

import inspect
import re
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType

from numpydoc.docscrape import get_doc_object
from numpydoc.validate import validate

ROOT = Path(__file__).resolve().parents[1]

# A module stands for the functions and classes in its `__all__`, or else for the public ones that it defines.
# An object that could be listed twice is listed where it comes first.
PARTS = {
    "The top level": ["oversquash"],
    "Curvature by the definitions": ["oversquash.curvature.reference"],
    "Rewiring": ["oversquash.transforms", "oversquash.rewiring.reference"],
    "Models and sweeps": [
        "oversquash.training.models.GCN",
        "oversquash.sweeps.Configuration",
        "oversquash.sweeps.statistics",
        "oversquash.sweeps.intervals.student_factor",
    ],
    "Data sets": ["oversquash.datasets"],
    "Sensitivity": ["oversquash.sensitivity"],
    "Curved spaces": [
        "oversquash.riemannian",
        "oversquash.sensitivity.hops.Hop",
        "oversquash.riemannian.experiment.link_task",
        "oversquash.riemannian.experiment.run",
    ],
    "Diagnostics": ["oversquash.diagnostics"],
    "The report": ["oversquash.report"],
    "Replication": [
        "oversquash.replication",
        "oversquash.replication.scorecard",
        "oversquash.replication.printed",
        "oversquash.replication.tori.findings",
        "oversquash.replication.balla.findings",
        "oversquash.replication.beyond_findings",
    ],
    "The assignments' helpers": ["oversquash.classroom"],
    "Plots": [
        "oversquash.plots",
        "oversquash.plots.cover",
        "oversquash.plots.scorecard",
        "oversquash.plots.sensitivity",
    ],
}

# Codes of numpydoc's checks.
OPTIONAL = {"ES01"}  # an extended summary
OPTIONAL_FOR_METHODS = {"SA01", "EX01"}  # See Also, and Examples
CHAPTER_LINK = re.compile(r":doc:`[^`]*</(book/[^`>]+)>`")


def _exported(module: ModuleType) -> list[str]:
    """Return the names of a module's public functions and classes."""
    if hasattr(module, "__all__"):
        return [name for name in module.__all__ if callable(getattr(module, name))]
    return [
        name
        for name, value in vars(module).items()
        if callable(value) and value.__module__ == module.__name__ and not name.startswith("_")
    ]


@cache
def parts() -> dict[str, list[str]]:
    """Return the full names of each part's objects, as a reader imports them."""
    listed, seen = {}, set()
    for title, entries in PARTS.items():
        listed[title] = []
        for entry in entries:
            found = resolve_name(entry)
            names = [f"{entry}.{name}" for name in _exported(found)] if inspect.ismodule(found) else [entry]
            for name in names:
                if resolve_name(name) not in seen:
                    seen.add(resolve_name(name))
                    listed[title].append(name)
    return listed


def public_objects() -> dict[str, object]:
    """Return every public function and class by its full name."""
    return {name: resolve_name(name) for names in parts().values() for name in names}


def members(cls: type) -> dict[str, object]:
    """Return the public methods and properties that a class has from this library, inherited ones included.

    A method that overrides another and has no docstring gives way to the one that it overrides.
    """
    found = {}
    for base in reversed(cls.__mro__):
        if not base.__module__.startswith("oversquash"):
            continue
        for name in vars(base):
            member = getattr(base, name, None)
            is_code = inspect.isroutine(member) or isinstance(member, property | cached_property)
            if is_code and not name.startswith("_") and (member.__doc__ or name not in found):
                found[name] = member
    found.pop("extra_repr", None)  # PyTorch's hook for `repr`, which no reader calls
    return found


def _numpydoc_faults(value: object, optional: set[str]) -> list[str]:
    errors = validate(get_doc_object(value))["errors"]
    return [f"{code} {message}" for code, message in errors if code not in optional]


def _object_faults(value: object) -> list[str]:
    """Say what the docstring of a function or a class lacks."""
    sections = get_doc_object(value)
    optional = set(OPTIONAL)
    if inspect.isclass(value) and sections["Attributes"] and not sections["Parameters"]:
        optional.add("PR01")  # a result, which the reader receives and does not construct
    faults = _numpydoc_faults(value, optional)
    pages = CHAPTER_LINK.findall(" ".join(sections["Notes"]))
    if not pages:
        faults.append("Notes has no link to a chapter, such as :doc:`10 </book/10-geometry>`")
    for page in pages:
        if not any(ROOT.joinpath(page + suffix).exists() for suffix in (".ipynb", ".md")):
            faults.append(f"Notes links to {page}, which is not a page")
    return faults


def _member_faults(member: object) -> list[str]:
    """Say what the docstring of a method or a property lacks. A property needs only a summary."""
    if isinstance(member, property | cached_property):
        return [] if member.__doc__ else ["GL08 The property does not have a docstring"]
    function = getattr(member, "__func__", member)  # a class method comes bound
    return _numpydoc_faults(function, OPTIONAL | OPTIONAL_FOR_METHODS)


def faults(prefixes: tuple[str, ...] = ("oversquash",)) -> Iterator[str]:
    """Yield a line for each fault in the docstrings of the objects from modules with these prefixes."""
    checked = set()
    for name, value in public_objects().items():
        if not value.__module__.startswith(prefixes):
            continue
        yield from (f"{name}: {fault}" for fault in _object_faults(value))
        if not inspect.isclass(value):
            continue
        for attribute, member in members(value).items():
            if member not in checked:
                checked.add(member)
                yield from (f"{name}.{attribute}: {fault}" for fault in _member_faults(member))


if __name__ == "__main__":
    prefixes = tuple(sys.argv[1:]) or ("oversquash",)
    for prefix in prefixes:
        if not any(value.__module__.startswith(prefix) for value in public_objects().values()):
            sys.exit(f"No public object is defined under {prefix}. Give a name such as oversquash.graph.")
    lines = list(faults(prefixes))
    print("\n".join(lines) or "The docstrings are complete.")
    sys.exit(1 if lines else 0)
