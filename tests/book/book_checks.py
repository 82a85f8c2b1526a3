"""Checks of the book as `make book` last built it, run by `make test-book`.

A headless Chromium stands for a reader with a phone or a laptop. Only the book's own server is in reach.
"""

import os
import re
import shutil
import threading
import zipfile
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from jupyter_cache import get_cache
from playwright.sync_api import expect, sync_playwright
from pytest_notebook.diffing import diff_notebooks, diff_to_string, filter_diff

from assignments import sources
from colab import CHAPTERS, ROOT, Repository, plain_notebook
from notebooks import UNSTORED
from reader import DEVICES, is_phone, open_every_fold, press, tab_to, visit, work_every_control
from test_assignments import answer_lines

BUILD = Path(os.environ.get("BOOK_BUILD", ROOT / "_build"))
SITE = BUILD / "html"
PAGES = sorted(
    path.relative_to(SITE).as_posix() for path in [*SITE.glob("*.html"), *SITE.glob("book/**/*.html")]
)
# The objects' pages are all made alike. A browser opens a few, and the rest are read as files.
OBJECT_PAGES = [page for page in PAGES if page.startswith("book/manual/api/")]
SAMPLE = ["sweep", "EdgeCurvature-class", "replication.tori.findings.ranks_of_tuned_settings"]
BROWSED = [page for page in PAGES if page not in ("index.html", *OBJECT_PAGES)]  # the first is a redirect
BROWSED += [f"book/manual/api/oversquash.{name}.html" for name in SAMPLE]
INSPECT = Path(__file__).with_name("book_checks.js").read_text(encoding="utf-8")
AXE = Axe()
AXE_RULES = [
    "color-contrast",
    "button-name",
    "link-name",
    "summary-name",
    "label",
    "select-name",
    "svg-img-alt",
]
AXE_RULES += ["input-button-name", "aria-command-name", "aria-input-field-name", "aria-toggle-field-name"]

each_device = pytest.mark.parametrize("device", DEVICES)
each_page = pytest.mark.parametrize("page", BROWSED)
each_colour_mode = pytest.mark.parametrize("mode", ["light", "dark"])
expect.set_options(timeout=30_000)


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def origin():
    """The site's address. As on GitHub Pages it is a folder, so a link that starts with / is broken."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=BUILD)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{SITE.name}/"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    """The browser that CHROMIUM names, or one on the PATH, or else Playwright's own."""
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, names)), None))


@pytest.fixture
def device():
    return "phone"


@pytest.fixture
def tab(browser, origin, device):
    """A new tab. Its ``faults`` collect script errors, missing files and calls to other hosts."""
    tab = browser.new_page(**DEVICES[device], reduced_motion="reduce")
    tab.set_default_timeout(60_000)
    tab.faults = []

    def refuse(route):
        tab.faults.append(f"needs the network: {route.request.url}")
        route.abort()

    tab.route(re.compile(f"^(?!{re.escape(origin)})"), refuse)
    tab.on("pageerror", lambda error: tab.faults.append(f"script error: {error.message}"))
    tab.on("response", lambda reply: reply.status < 400 or tab.faults.append(f"missing file: {reply.url}"))
    yield tab
    tab.close()


@cache
def parsed(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


@cache
def anchors(path):
    return {tag["id"] for tag in parsed(path).find_all(id=True)}


def broken_links(links, origin):
    for link in set(links):
        address = urlsplit(link)
        if address.netloc == urlsplit(origin).netloc:
            path = BUILD / unquote(address.path).lstrip("/")
            if not path.is_file() or (address.fragment and unquote(address.fragment) not in anchors(path)):
                yield f"broken link: {link}"


def inaccessible(tab):
    # MathJax draws with empty elements, which slow axe down and whose contrast it cannot check.
    tab.eval_on_selector_all("mjx-container", "formulas => formulas.forEach(f => f.replaceChildren('xyz'))")
    options = {"runOnly": AXE_RULES, "resultTypes": ["violations", "incomplete"]}
    report = AXE.run(tab, options=options).response
    for outcome in options["resultTypes"]:
        for rule in report[outcome]:
            for node in rule["nodes"]:
                # Text in the very colour of its background is "incomplete" to axe, as if hidden on purpose.
                if outcome == "violations" or "equalRatio" in str(node["any"]):
                    yield f"{rule['id']}: {node['html'][:120]} {node['failureSummary'][-200:]}"


def faults(tab, origin):
    links = tab.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
    return [*tab.evaluate(INSPECT), *broken_links(links, origin), *inaccessible(tab), *tab.faults]


def test_the_book_has_been_built():
    assert {f"book/{path.stem}.html" for path in CHAPTERS} <= set(PAGES), "run `make book`"


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_the_build_printed_the_stored_numbers(chapter):
    stored = nbformat.read(chapter, 4)
    _, built = get_cache(BUILD / ".jupyter_cache").merge_match_into_notebook(stored)
    ignored = [
        "/metadata",
        "/cells/*/metadata",
        "/cells/*/execution_count",
        "/cells/*/outputs/*/execution_count",
    ]
    ignored += [f"/cells/*/outputs/*/data/{kind}" for kind in UNSTORED]
    changes = filter_diff(diff_notebooks(stored, built), ignored)
    assert not changes, diff_to_string(stored, changes, use_color=False)


def test_the_sites_address_leads_to_the_first_page(tab, origin):
    tab.goto(origin, wait_until="commit")
    tab.wait_for_url(f"{origin}book/index.html")
    assert tab.locator("article h1").first.is_visible()


@each_page
def test_the_page_works_by_touch_on_a_phone_in_the_dark(page, tab, origin):
    tab.emulate_media(color_scheme="dark")
    visit(tab, origin + page)
    expect(tab.locator("html")).to_have_attribute("data-theme", "dark")
    open_every_fold(tab)
    found = faults(tab, origin)
    assert not found, "\n".join(found)


@each_page
@pytest.mark.parametrize("device", ["laptop"])
def test_the_page_works_by_keyboard_on_a_laptop_in_the_light(page, tab, origin):
    visit(tab, origin + page)
    work_every_control(tab)
    found = faults(tab, origin)
    assert not found, "\n".join(found)


def test_the_overview_leads_to_every_objects_page_and_the_menu_to_none():
    overview = parsed(SITE / "book/manual/api.html")
    linked = {link["href"].partition("#")[0] for link in overview.select("article td:first-child a")}
    assert OBJECT_PAGES and {f"book/manual/{page}" for page in linked} == set(OBJECT_PAGES)
    assert not overview.select(".bd-sidebar-primary a[href^='api/']")


def test_the_objects_pages_have_no_broken_link_and_no_raw_markup(origin):
    found = []
    for page in OBJECT_PAGES:
        whole = parsed(SITE / page)
        links = [urljoin(origin + page, link["href"]) for link in whole.select("a[href]")]
        found += [f"{page}: {fault}" for fault in broken_links(links, origin)]
        for name in whole.select("article .seealso code.xref"):
            if not name.find_parent("a"):
                found.append(f"{page}: See Also has no link for {name.text}")
        for text in whole.article.find_all(string=re.compile(r"`|\]_|^-{4,}", re.MULTILINE)):
            if not text.find_parent(["pre", "code"]):
                found.append(f"{page}: raw markup: {text[:80]}")
    assert not found, "\n".join(found)


def test_an_example_is_copied_without_its_prompts_and_its_output(tab, origin):
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(tab, f"{origin}book/manual/api/oversquash.datasets.tree.html")
    tab.locator("article button.copybtn").click()
    copied = tab.evaluate("navigator.clipboard.readText()")
    assert copied.splitlines() == ["from oversquash.datasets import tree", "list(tree(depth=2).edges)"]


def test_a_faulty_page_is_caught(tab, origin):
    body = f"""<article>
        <p><span class="math">\\(x\\)</span> and $y^2$ and {{doc}}`z`</p> <p>{"w" * 200}</p>
        <img src="none.png" alt="none.png"> <img src="../../outside.js" alt="">
        <pre style="overflow: auto">{"w" * 200}</pre>
        <p style="color: #eee">Faint</p> <p style="color: white">Unseen</p>
        <button></button>
        <a href="none.html">a</a> <a href="book/index.html#none">b</a> <script>none()</script>
    </article>"""
    tab.route(f"{origin}faulty.html", lambda route: route.fulfill(body=body, content_type="text/html"))
    tab.goto(f"{origin}faulty.html")
    found = "\n".join(faults(tab, origin))
    kinds = ["not typeset", "raw markup", "overflows", "no alt text", "does not load", "without a sign"]
    kinds += ["none.html", "#none", "script error", "missing file", "needs the network"]
    kinds += ["Faint", "Unseen", "button-name"]
    assert not [kind for kind in kinds if kind not in found]


@each_device
@each_colour_mode
def test_the_menu_and_the_contents_lead_where_they_say(tab, origin, mode):
    tab.emulate_media(color_scheme=mode)
    visit(tab, f"{origin}book/index.html")
    menu = tab.locator(".primary-toggle")
    chapter = tab.locator(".bd-sidebar-primary").get_by_role("link", name="6. Stochastic Discrete Ricci Flow")
    if not is_phone(tab):  # there the menu starts open, and the button puts it away
        expect(tab.locator(".search-button-field:visible")).to_have_count(1)
        press(tab, menu)
    expect(chapter).not_to_be_in_viewport()
    press(tab, menu)
    expect(chapter).to_be_in_viewport()
    assert not list(inaccessible(tab))
    press(tab, chapter)
    tab.wait_for_url("**/06-sdrf.html")
    tab.evaluate("window.MathJax.startup.promise")

    if is_phone(tab):
        press(tab, tab.locator(".secondary-toggle"))
        assert not list(inaccessible(tab))
    press(tab, tab.locator(".bd-sidebar-secondary").get_by_role("link", name="Summary"))
    heading = tab.locator("article h2", has_text="Summary")
    expect(heading).to_be_in_viewport()
    heading.click(trial=True)  # nothing is left lying over it
    assert not tab.faults


def test_the_menu_opens_and_closes_by_keyboard(tab, origin):
    visit(tab, f"{origin}book/running.html")
    chapter = tab.locator(".bd-sidebar-primary").get_by_role("link", name="2. Six curvatures")
    tab_to(tab, tab.locator(".primary-toggle"))
    tab.keyboard.press("Enter")
    tab_to(tab, chapter)
    expect(chapter).to_be_in_viewport()
    tab.keyboard.press("Escape")
    expect(chapter).not_to_be_in_viewport()


def test_a_finger_moves_the_slider_and_enlarges_a_figure(tab, origin):
    visit(tab, f"{origin}book/06-sdrf.html")
    tab.get_by_role("slider").tap()
    expect(tab.locator(".replay .frame:visible")).to_contain_text("Step 7")
    tab.locator("button.enlarge").first.tap()
    assert tab.locator("dialog[open] img").bounding_box()["width"] > 2 * tab.viewport_size["width"]
    tab.get_by_role("button", name="Close", exact=True).tap()
    expect(tab.locator("dialog[open]")).to_have_count(0)


@each_device
@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("SDRF", "06-sdrf"),
        ("oversmoothing", "13-when-rewiring-helps"),
        ("over-smoothing", "13-when-rewiring-helps"),
        ("oversquashing", "01-over-squashing"),
        ("bfc", "02-six-curvatures"),
        ("hyperbolic", "10-geometry"),
        ("neighbors", ""),
        ("fourcycle", ""),
    ],
)
def test_a_search_lists_the_right_page_first(words, first, tab, origin):
    visit(tab, f"{origin}book/running.html")
    press(tab, tab.locator(".search-button__button:visible").first)
    tab.keyboard.type(words)
    tab.keyboard.press("Enter")
    expect(tab.locator("ul.search li a").first).to_have_attribute("href", re.compile(f"book/{first}"))


def test_a_search_lists_an_objects_page_after_the_chapters_unless_it_is_named(tab, origin):
    def results(words):
        tab.goto(f"{origin}search.html?q={words}")
        expect(tab.locator(".search-summary")).to_contain_text("Search finished")
        expect(tab.locator("ul.search li a[href*='manual/api/']").first).to_be_attached()
        return tab.eval_on_selector_all("ul.search li > a", "links => links.map(link => link.href)")

    is_an_object = ["manual/api/" in link for link in results("curvature")]
    assert is_an_object == sorted(is_an_object)
    assert "api/oversquash.edge_curvature.html" in results("edge_curvature")[0]


def test_printing_unfolds_the_solutions(tab, origin):
    visit(tab, f"{origin}book/02-six-curvatures.html")
    tab.evaluate(
        "onbeforeprint = () => window.unfolded = document.querySelectorAll('.solution[open]').length"
    )
    tab.pdf()
    assert tab.evaluate("window.unfolded") == 3
    expect(tab.locator(".solution[open]")).to_have_count(0)


@pytest.mark.parametrize("page", ["01-over-squashing", "assignments/1-curvatures"])
def test_the_rocket_leads_to_colab(page, tab, origin):
    repository, notebook = Repository.configured(), plain_notebook(page)
    tab.goto(f"{origin}book/{page}.html")
    tab.get_by_label("Run this notebook").click()
    link = tab.locator(".dropdown-launch-buttons a").evaluate("link => link.href")
    assert link == (repository.link(notebook) if repository.url else f"{origin}book/running.html")
    with tab.expect_download() as download:
        tab.get_by_text("Download for Colab").click()
    assert download.value.path().read_bytes() == notebook.read_bytes()


def test_the_page_on_colab_offers_the_wheel(tab, origin):
    tab.goto(f"{origin}book/running.html")
    assert ("Upload notebook" in tab.inner_text("article")) != bool(Repository.configured().url)
    with tab.expect_download() as download:
        tab.locator("article a.download").first.click()
    assert re.fullmatch(r"oversquash-.*-py3-none-any\.whl", download.value.suggested_filename)
    assert "oversquash/classroom.py" in zipfile.ZipFile(download.value.path()).namelist()


def test_no_solution_is_in_the_site():
    notebooks = [nbformat.read(path, 4) for path in SITE.rglob("*.ipynb")]
    text = "\n".join(cell.source for notebook in notebooks for cell in notebook.cells)
    text += "\n".join(parsed(SITE / page).text for page in PAGES)
    assert "YOUR CODE HERE" in text
    assert not [line for name in sources() for line in answer_lines(name) if line in text]
