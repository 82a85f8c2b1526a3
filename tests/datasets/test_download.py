import hashlib
import io
import os
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import oversquash as osq
from oversquash.datasets import DataError, readers
from oversquash.datasets.download import RawFile, checked_paths
from oversquash.datasets.registry import REGISTRY, Benchmark

CONTENT = b"0,1\n1,2\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serve `server.pages` on loopback, with an empty cache. A page is its bytes and its announced length."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            if self.path not in server.pages:
                return self.send_error(404)
            body, length = server.pages[self.path]
            self.send_response(200)
            self.send_header("Content-Length", str(length or len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.pages, server.requests, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
    server.data = os.environ.get("OVERSQUASH_DATA")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.delenv("OVERSQUASH_DATA", raising=False)
    monkeypatch.setenv("OVERSQUASH_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def raw_files(server):
    """Return a function that fetches the one file of "Toy", or that of "Unpinned"."""
    files = {
        "Toy": RawFile("toy/edges", len(CONTENT), SHA256, f"{server.url}/edges"),
        "Unpinned": RawFile("unpinned/edges", len(CONTENT), "", f"{server.url}/edges"),
    }
    return lambda name: checked_paths(name, [files[name]], others=list(files.values()))


def test_a_file_is_fetched_once_and_again_if_damaged(server, raw_files):
    server.pages["/edges"] = CONTENT, None
    (path,) = raw_files("Toy")
    raw_files("Toy")
    assert len(server.requests) == 1
    path.write_bytes(b"damaged")
    assert raw_files("Toy")[0].read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("dataset", "page", "cause"),
    [
        ("Toy", None, "404"),
        ("Toy", (CONTENT[:3], len(CONTENT)), "IncompleteRead"),
        ("Toy", (CONTENT[::-1], None), "SHA-256"),
        ("Unpinned", (CONTENT + b"2,3\n", None), "12 bytes instead of 8"),
        ("Unpinned", (CONTENT, None), "a copy of toy/edges"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(
    server, raw_files, tmp_path, dataset, page, cause
):
    if page:
        server.pages["/edges"] = page
    with pytest.raises(DataError, match=f"{cause}.*try again.*OVERSQUASH_DATA"):
        raw_files(dataset)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_data_folder_is_never_filled_from_the_network(server, raw_files, tmp_path, monkeypatch):
    monkeypatch.setenv("OVERSQUASH_DATA", str(tmp_path))
    with pytest.raises(DataError, match=r"edges: it does not exist.*unset OVERSQUASH_DATA"):
        raw_files("Toy")
    assert not server.requests


def test_only_sources_without_a_pinned_commit_lack_a_hash():
    files = [file for benchmark in REGISTRY.values() for file in benchmark.files]
    assert len({file.path for file in files}) == len(files)
    for file in files:
        assert len(file.sha256) in (0, 64)
        assert file.sha256 or "/master/" in file.url or file.url.endswith(".zip")


def test_a_new_benchmark_is_one_record(server, monkeypatch):
    server.pages["/edges.csv"] = CONTENT, None
    sources = {server.url: f"edges.csv {len(CONTENT)} {SHA256}"}
    monkeypatch.setitem(REGISTRY, "Toy", Benchmark("graph", readers.edge_list("edges.csv"), "toy", sources))
    for component in ("all", "largest", "paper"):  # the first call parses, and the others read its copy
        data = osq.load("toy", component)
        assert (data.num_nodes, data.edge_index.tolist()) == (3, [[0, 1, 1, 2], [1, 0, 2, 1]])
    assert server.requests == ["/edges.csv"]
    with pytest.raises(ValueError, match="Airport, Toy"):
        osq.load("Toys")


@pytest.mark.data
@pytest.mark.parametrize(("name", "nodes"), [("Cornell", 183), ("MUTAG", 3371), ("Disease", 2665)])
def test_load_downloads_on_first_use(server, monkeypatch, name, nodes):
    benchmark, archive = REGISTRY[name], io.BytesIO()
    sources = {f"{server.url}/{url.rpartition('/')[2]}": lines for url, lines in benchmark.sources.items()}
    monkeypatch.setitem(REGISTRY, name, benchmark._replace(sources=sources))
    files = REGISTRY[name].files
    with zipfile.ZipFile(archive, "w") as zipped:
        for file in files:
            path = Path(server.data, file.path)
            zipped.write(path, f"{name}/{path.name}")
            server.pages[file.url.removeprefix(server.url)] = path.read_bytes(), None
    server.pages[f"/{name}.zip"] = archive.getvalue(), None
    assert osq.as_graph(osq.load(name)).num_nodes == nodes
    assert len(server.requests) == len({file.url for file in files})
