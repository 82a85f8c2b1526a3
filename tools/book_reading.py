"""A Sphinx extension for the reader's hands: solutions that fold, and a search that finds what is meant."""

import re
from typing import Any

from bs4 import BeautifulSoup
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

HYPHENATED = re.compile(r"\w+(?:-\w+)+")
AMERICAN = {"ighbour": "ighbor", "colour": "color", "alis": "aliz", "imis": "imiz", "centre": "center"}


class Spellings(SearchEnglish):
    """Also indexes "over-smoothing" as "oversmoothing", and "neighbour" as "neighbor"."""

    def split(self, text: str) -> list[str]:
        words = super().split(text)
        words += [word.replace("-", "") for word in HYPHENATED.findall(text)]
        for british, american in AMERICAN.items():
            words += [word.replace(british, american) for word in words if british in word]
        return words


def index_topics(app: Sphinx, doctree: nodes.document) -> None:
    """Make a page the main index entry of its topics, which puts it first in a search for any of them."""
    section = doctree.next_node(nodes.section)
    for topic in app.config.page_topics.get(app.env.docname, []):
        spellings = dict.fromkeys([topic, topic.replace("-", ""), topic.replace("-", " ")])
        entries = [("single", spelling, section["ids"][0], "main", None) for spelling in spellings]
        section += addnodes.index(entries=entries)


def fold_natively(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    """Turn each folded box into ``<details>``, which a browser opens by touch, mouse or keyboard.

    The theme's own script fails when the title holds a link or a formula, as a solution's does.
    """
    if "dropdown" not in context.get("body", ""):
        return
    body = BeautifulSoup(context["body"], "html.parser")
    for box in body.select("div.admonition.dropdown"):
        box.name = "details"
        box["class"].remove("dropdown")
        title = box.select_one(".admonition-title")
        title.name = "summary"
        for link in title.select("a"):
            link.unwrap()
    context["body"] = str(body)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("page_topics", {}, "env")
    app.add_search_language(Spellings)
    app.connect("doctree-read", index_topics, priority=100)  # before the index collects its entries
    app.connect("html-page-context", fold_natively)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
