"""The Colab copies, and the setting that they are made from. book_checks.py checks the built book."""

import argparse
import re

import matplotlib.pyplot as plt
import nbformat
import pytest
import yaml

import colab
from colab import BOOK, CHAPTERS, Repository, branch_name, github_url, plain_copy

each_chapter = pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
FORK = Repository("https://github.com/owner/name", "autumn")


@each_chapter
def test_the_colab_copy_is_current_and_plain(chapter):
    text = (BOOK / "colab" / chapter.name).read_text(encoding="utf-8")
    assert text == plain_copy(chapter, Repository.configured()), "run `make notebooks`"
    assert not re.search(r":::|\{[a-z:]+\}`|_prose", text)


@each_chapter
def test_a_forks_copy_installs_from_it_and_links_to_files_that_exist(chapter):
    cells = nbformat.reads(plain_copy(chapter, FORK), 4).cells
    first = next(cell for cell in cells if cell.cell_type == "code")
    assert first.source == "%pip install --quiet git+https://github.com/owner/name@autumn"
    for site, path in re.findall(r"\(https://(\S*)/owner/name/blob/autumn/(\S*?)\)", str(cells)):
        assert (colab.ROOT / path).is_file()
        assert site == ("colab.research.google.com/github" if path.endswith(".ipynb") else "github.com")


@each_chapter
def test_with_no_repository_a_copy_asks_for_the_wheel_and_has_no_dead_link(chapter):
    text = plain_copy(chapter, Repository("", "main"))
    assert re.findall(r"%pip install[^\"]*", text) == ["%pip install --quiet ./oversquash-*.whl"]
    prose = [cell.source for cell in nbformat.reads(text, 4).cells if cell.cell_type == "markdown"]
    assert not re.search(r"\]\((?!https?://|#)|/blob/main/book/", "\n".join(prose))


@each_chapter
def test_an_exercise_is_named_by_a_link_since_the_site_numbers_them_its_own_way(chapter):
    prose = [cell.source for cell in nbformat.read(chapter, 4).cells if cell.cell_type == "markdown"]
    assert not re.search(r"(?i)exercises? \d|(first|second|third) exercise", "\n".join(prose))


@pytest.mark.parametrize("repository", [FORK, Repository("", "2027")])
def test_saving_the_repository_changes_nothing_else(repository, tmp_path, monkeypatch):
    before = colab.CONFIG.read_text(encoding="utf-8")
    monkeypatch.setattr(colab, "CONFIG", tmp_path / "_config.yml")
    colab.CONFIG.write_text(before, encoding="utf-8")
    repository.save()
    after = colab.CONFIG.read_text(encoding="utf-8")
    assert Repository.configured() == repository
    assert yaml.safe_load(after) == yaml.safe_load(before) | {"repository": vars(repository)}
    assert after.count("#") == before.count("#")


@pytest.mark.parametrize(
    "text", [FORK.url, f"{FORK.url}/", f"{FORK.url}.git", "git@github.com:owner/name.git"]
)
def test_an_address_may_be_in_any_of_githubs_forms(text):
    assert github_url(text) == FORK.url


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (github_url, ""),
        (github_url, "https://example.org/owner/name"),
        (github_url, "https://token@github.com/owner/name"),
        (github_url, f"{FORK.url}/tree/main"),
        (branch_name, "main; ls"),
    ],
)
def test_anything_else_is_refused(read, text):
    with pytest.raises(argparse.ArgumentTypeError):
        read(text)


@pytest.mark.data
@pytest.mark.parametrize("chapter", [path for path in CHAPTERS if path.stem != "index"], ids=lambda p: p.stem)
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_the_colab_copy_runs_on_the_real_data(chapter):
    """This includes the "Run it yourself" cells, which the build skips and which check their own results."""
    plt.switch_backend("agg")
    cells = nbformat.read(BOOK / "colab" / chapter.name, 4).cells
    namespace = {}
    for cell in cells:
        if cell.cell_type == "code" and cell.id != "install":
            exec(cell.source, namespace)
    plt.close("all")
    assert "data" in namespace
