"""A Sphinx extension: the way from a page to Colab, and how chapters run."""

import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from hatchling.builders.wheel import WheelBuilder
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util.display import status_iterator

from colab import CHAPTERS, ROOT, Repository, plain_notebook
from notebooks import FAILURES, executed

REPOSITORY = Repository.configured()
HOW_TO_RUN = "book/running"


def run_chapters(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    """Run the chapters side by side, where Sphinx would run them in turn, and leave them in MyST-NB's cache.

    The cache is emptied first, since it would miss a change to the library.
    """
    cache = get_cache(env.mystnb_config.execution_cache_path)
    cache.clear_cache()
    chapters = [chapter for chapter in CHAPTERS if f"book/{chapter.stem}" in pages]
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        runs = {path: pool.submit(executed, path, env.mystnb_config.execution_timeout) for path in chapters}
        for path, run in status_iterator(
            runs.items(), "running chapters... ", length=len(runs), stringify_func=lambda item: item[0].stem
        ):
            with suppress(*FAILURES):  # MyST-NB will run it again, and report the failure
                cache.cache_notebook_bundle(CacheBundleIn(run.result(), str(path)), check_validity=False)


def publish(app: Sphinx, path: Path) -> str:
    """Copy a notebook into the site, and return its address there."""
    address = f"_notebooks/{path.name}"
    Path(app.outdir, address).parent.mkdir(exist_ok=True)
    shutil.copyfile(path, Path(app.outdir, address))
    return address


def add_rocket(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    """Offer a page's plain notebook: in Colab if the repository is set, and always as a download."""
    notebook = plain_notebook(page.removeprefix("book/"))
    if notebook is None:
        return
    pathto = context["pathto"]
    download = pathto(publish(app, notebook), 1)
    if REPOSITORY.url:
        first = {"text": "Open in Colab", "url": REPOSITORY.link(notebook)}
    else:
        first = {"text": "How to open in Colab", "url": pathto(HOW_TO_RUN)}
    buttons = [
        {"type": "link", "icon": "_static/images/logo_colab.png", **first},
        {
            "type": "javascript",
            "icon": "fas fa-download",
            "text": "Download for Colab",
            # The theme's links cannot carry `download`, without which a browser may show the JSON.
            "javascript": f"Object.assign(document.createElement('a'), {{href: '{download}', download: ''}})"
            ".click()",
        },
    ]
    rocket = {"icon": "fas fa-rocket", "tooltip": "Run this notebook", "label": "launch-buttons"}
    context["header_buttons"].insert(0, {"type": "group", "buttons": buttons, **rocket})


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    """Jupyter Book adds Thebe's scripts twice, which is an error on every page, and we do not use them."""
    scripts = context["script_files"]
    scripts[:] = [script for script in scripts if "thebe" not in f"{script.filename} {script.attributes}"]


def explain_colab(app: Sphinx, page: str, source: list[str]) -> None:
    """Keep the part of the page on running notebooks that is true of this copy, and give it the wheel."""
    if page != HOW_TO_RUN:
        return
    untrue = "without" if REPOSITORY.url else "with"
    source[0] = re.sub(rf"(?s)<!-- {untrue} a repository -->.*?<!-- end -->", "", source[0])
    wheel = next(WheelBuilder(str(ROOT)).build(directory=str(app.doctreedir), versions=["standard"]))
    source[0] = source[0].replace("<WHEEL>", f"</{Path(os.path.relpath(wheel, app.srcdir)).as_posix()}>")


def show_repository(app: Sphinx, config: Config) -> None:
    config.html_theme_options["use_repository_button"] = bool(REPOSITORY.url)


def setup(app: Sphinx) -> dict[str, bool]:
    # The chapters' kernels inherit these. A page has no use for progress bars, and a live cell that loads
    # a benchmark must fail here, where it would otherwise download it.
    os.environ["TQDM_DISABLE"] = "1"
    os.environ["OVERSQUASH_DATA"] = str(Path(app.outdir, "no-data"))
    app.connect("config-inited", show_repository)
    app.connect("env-before-read-docs", run_chapters)
    app.connect("source-read", explain_colab)
    app.connect("html-page-context", add_rocket, priority=900)  # after the theme has made its buttons
    app.connect("html-page-context", drop_thebe)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
