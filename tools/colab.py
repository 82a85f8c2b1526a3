"""Plain-Markdown copies of the chapters, for Colab, which would show MyST as raw text.

Run as a script, this sets the repository that they install from, and writes them again.
"""

import argparse
import ast
import copy
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
import yaml
from pybtex.database import parse_file

ROOT = Path(__file__).parent.parent
BOOK = ROOT / "book"
CONFIG = ROOT / "_config.yml"
CHAPTERS = sorted(BOOK.glob("*.ipynb"))
BIBLIOGRAPHY = parse_file(BOOK / "references.bib").entries

FENCE = re.compile(r"^:::\{([\w:-]+)\} ?(.*)\n((?::\w+:.*\n)*)((?s:.*?))^:::$", re.MULTILINE)
ROLE = re.compile(r"\{([a-z:]+)\}`([^`]*)`")

INSTALL_FROM_WHEEL = """\
# First upload the library's wheel, a file named oversquash-*.whl, with the folder icon at
# Colab's left edge. Get it from the book's page "Running the notebooks", or `make wheel`.
%pip install --quiet ./oversquash-*.whl"""


@dataclass(frozen=True)
class Repository:
    """Where the book is published. An empty ``url`` means that it is not, and then nothing links there."""

    url: str
    branch: str

    @classmethod
    def configured(cls) -> "Repository":
        return cls(**yaml.safe_load(CONFIG.read_text(encoding="utf-8"))["repository"])

    def save(self) -> None:
        setting = f'repository:\n  url: "{self.url}"\n  branch: "{self.branch}"\n'
        text = re.sub(r"(?m)^repository:\n(?:  .*\n)+", setting, CONFIG.read_text(encoding="utf-8"))
        CONFIG.write_text(text, encoding="utf-8")

    def link(self, path: Path) -> str:
        """Return the address that opens a file: in Colab for a notebook, and otherwise on GitHub."""
        site = "//colab.research.google.com/github/" if path.suffix == ".ipynb" else "//github.com/"
        url = self.url.replace("//github.com/", site)
        return f"{url}/blob/{self.branch}/{path.relative_to(ROOT).as_posix()}"

    def install_cell(self) -> nbformat.NotebookNode:
        # Never by package name: on PyPI that name is not ours.
        source = f"%pip install --quiet git+{self.url}@{self.branch}" if self.url else INSTALL_FROM_WHEEL
        return nbformat.v4.new_code_cell(source, id="install")


def plain_notebook(page: str) -> Path | None:
    """Return the notebook that Colab should open for a page, named from ``book/``, if it has one."""
    notebook = BOOK / f"{page}.ipynb"
    if not notebook.exists():
        return None
    return BOOK / "colab" / notebook.name if notebook.parent == BOOK else notebook


def quoted_values(notebook: nbformat.NotebookNode) -> dict[str, str]:
    """Collect the numbers that the stored outputs offer to the text."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return {
        output.metadata.scrapbook.name: ast.literal_eval(
            output.data["application/papermill.record/text/plain"]
        )
        for output in outputs
        if "scrapbook" in output.get("metadata", {})
    }


def plain_block(match: re.Match[str]) -> str:
    name, title, _, body = match.groups()
    name, body = name.removeprefix("prf:").removesuffix("-start"), body.strip()
    if name == "solution-end":
        return ""
    if name == "div":
        return f"*{body}*"
    if name == "admonition":
        heading = title
    else:
        heading = name.capitalize() + (f" ({title})" if title and name != "solution" else "")
    return f"**{heading}.**\n\n{body}".strip()


def plain_citation(key: str) -> str:
    entry = BIBLIOGRAPHY[key]
    first, *others = entry.persons["author"]
    return f"{first.last_names[0]}{' et al.' * bool(others)} ({entry.fields['year']})"


def plain_page(content: str, repository: Repository) -> str:
    text, page = re.fullmatch(r"(?s)(.*?)\s*<(.*)>", content).groups()
    if not repository.url:
        return text
    return f"[{text}]({repository.link(plain_notebook(page) or BOOK / f'{page}.md')})"


def plain_copy(chapter: Path, repository: Repository) -> str:
    """Return the text of a chapter's Colab notebook: no MyST, no outputs, and an install cell first."""
    notebook = nbformat.read(chapter, 4)
    quoted = quoted_values(notebook)

    def plain_value(name: str) -> str:
        if name not in quoted:
            raise ValueError(f"{chapter.name} has no stored value for {name!r}. Run `make notebooks` on it.")
        return quoted[name]

    roles = {
        "glue:text": plain_value,
        "cite:t": plain_citation,
        "ref": lambda content: content.partition(" <")[0],
        "doc": lambda content: plain_page(content, repository),
    }
    cells = []
    for cell in copy.deepcopy(notebook.cells):
        tags, cell.metadata = cell.metadata.get("tags", []), {}
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        else:
            text = FENCE.sub(plain_block, cell.source)
            cell.source = ROLE.sub(lambda role: roles[role[1]](role[2]), text).strip()
        if cell.source and "remove-cell" not in tags:
            cells.append(cell)
    cells.insert(1, repository.install_cell())
    notebook.cells = cells
    return nbformat.writes(notebook) + "\n"


def write_copy(chapter: Path) -> None:
    text = plain_copy(chapter, Repository.configured())
    (BOOK / "colab" / chapter.name).write_text(text, encoding="utf-8")


def github_url(text: str) -> str:
    """Accept a repository's address as GitHub shows it for browsing or for cloning, or "none"."""
    if text == "none":
        return ""
    match = re.fullmatch(r"(?:https://github\.com/|git@github\.com:)([\w-]+/[\w.-]+?)(?:\.git)?/?", text)
    if not match:  # the text is not repeated, since an address may hold a token
        raise argparse.ArgumentTypeError(
            "Colab opens notebooks only from GitHub. Give https://github.com/OWNER/NAME, or none."
        )
    return f"https://github.com/{match[1]}"


def branch_name(text: str) -> str:
    if not re.fullmatch(r"\w[\w./-]*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a plain name of a branch or a tag.")
    return text


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Set the repository that the Colab notebooks install from.")
    parser.add_argument("url", metavar="URL", type=github_url, help="https://github.com/OWNER/NAME, or none")
    parser.add_argument("--branch", type=branch_name, default=Repository.configured().branch)
    Repository(**vars(parser.parse_args())).save()
    for chapter in CHAPTERS:
        write_copy(chapter)
