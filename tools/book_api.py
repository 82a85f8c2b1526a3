"""A Sphinx extension: the API reference, with a table for each of `api.PARTS` and a page for each object.

The objects' pages are written afresh by each build, and are not committed. They stay out of the menu.
"""

import inspect
import shutil
from functools import cached_property
from itertools import groupby
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from api import members, parts, public_objects

OVERVIEW = "book/manual/api"  # the page of tables, and the folder of the objects' pages


def label(part: str) -> str:
    return nodes.make_id(f"api {part}")


def module_of(name: str) -> str:
    return name.rpartition(".")[0]


def short(name: str) -> str:
    return name.rpartition(".")[2]


def add_tables(app: Sphinx, page: str, source: list[str]) -> None:
    """Give the overview a section for each part, with a table for each module that it imports from."""
    if page != OVERVIEW:
        return
    lines = []
    for part, names in parts().items():
        lines += [f"({label(part)})=", f"## {part}", ""]
        for module, its_names in groupby(names, module_of):
            lines += [f"From `{module}`:", "", "```{eval-rst}", f".. currentmodule:: {module}", ""]
            lines += [".. autosummary::", "   :nosignatures:", ""]
            lines += [f"   {short(name)}" for name in its_names]
            lines += ["```", ""]
    source[0] += "\n" + "\n".join(lines)


def class_directive(name: str) -> list[str]:
    """Document a class and its members. For those that it has from a public class, point to that one."""
    objects = public_objects()
    cls = objects[name]
    names = {value: name for name, value in objects.items()}
    parent = next((base for base in cls.__mro__[1:] if base in names), None)
    inherited = members(parent) if parent else {}
    lines = [f"A kind of :class:`~{names[parent]}`, whose methods it has.", ""] if parent else []
    lines += [f".. autoclass:: {short(name)}", ""]
    for attribute, member in members(cls).items():
        if inherited.get(attribute) != member:
            kind = "property" if isinstance(member, property | cached_property) else "method"
            lines += [f"   .. auto{kind}:: {attribute}"]
    return lines


def object_page(name: str, part: str) -> str:
    lines = [":orphan:", "", short(name), "=" * len(short(name)), ""]
    lines += [f":doc:`API </{OVERVIEW}>` › :ref:`{label(part)}`", ""]
    lines += [f".. currentmodule:: {module_of(name)}", ""]
    if inspect.isclass(public_objects()[name]):
        lines += class_directive(name)
    else:
        lines += [f".. autofunction:: {short(name)}"]
    return "\n".join(lines) + "\n"


def remove_pages(app: Sphinx, config: Config) -> None:
    shutil.rmtree(Path(app.srcdir, OVERVIEW), ignore_errors=True)


def write_pages(app: Sphinx) -> None:
    folder = Path(app.srcdir, OVERVIEW)
    folder.mkdir()
    for part, names in parts().items():
        for name in names:
            # Some file systems would take `Report` and `report` for the same file.
            stem = f"{name}-class" if inspect.isclass(public_objects()[name]) else name
            (folder / f"{stem}.rst").write_text(object_page(name, part), encoding="utf-8")


def keep_quotes_straight(app: Sphinx, doctree: nodes.document) -> None:
    """A parameter's type may list strings, such as ``{"all", "largest"}``, and those are code."""
    for classifier in doctree.findall(nodes.classifier):
        for text in list(classifier.findall(nodes.Text)):
            text.parent.replace(text, nodes.Text(text.replace("“", '"').replace("”", '"')))


def link_by_short_name(
    app: Sphinx, env: BuildEnvironment, link: addnodes.pending_xref, text: nodes.Element
) -> nodes.reference | None:
    """Link a name that is not in full, such as ``sweep`` or ``Graph``, if only one object ends in it."""
    if link.get("refdomain") != "py":
        return None
    python = env.get_domain("py")
    ending = "." + link["reftarget"].removeprefix("oversquash.")
    matches = [name for name in public_objects() if name.endswith(ending)]
    if len(matches) != 1:
        return None
    return python.resolve_xref(env, link["refdoc"], app.builder, "obj", matches[0], link, text)


def setup(app: Sphinx) -> dict[str, bool]:
    # Jupyter Book leaves out any file that `_toc.yml` lacks, so the pages are written after it has looked.
    app.connect("config-inited", remove_pages, priority=100)
    app.connect("builder-inited", write_pages)
    app.connect("source-read", add_tables)
    app.connect("doctree-read", keep_quotes_straight)
    app.connect("missing-reference", link_by_short_name)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
