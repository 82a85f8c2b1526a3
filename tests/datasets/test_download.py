import hashlib
import io
import os
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import oversquash as osq
from oversquash.datasets import DataError, download
from oversquash.datasets.download import RawFile, raw_files

CONTENT = b"0,1\n1,2\n"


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
def toy(server, monkeypatch):
    files = [
        RawFile("Toy", "toy/edges", len(CONTENT), hashlib.sha256(CONTENT).hexdigest(), f"{server.url}/edges"),
        RawFile("Unpinned", "unpinned/edges", len(CONTENT), "", f"{server.url}/edges"),
    ]
    monkeypatch.setattr(download, "manifest", lambda: files)


def test_a_file_is_fetched_once_and_again_if_damaged(server, toy):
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
def test_a_failed_download_leaves_nothing_and_says_what_to_do(server, toy, tmp_path, dataset, page, cause):
    if page:
        server.pages["/edges"] = page
    with pytest.raises(DataError, match=f"{cause}.*try again.*OVERSQUASH_DATA"):
        raw_files(dataset)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_data_folder_is_never_filled_from_the_network(server, toy, tmp_path, monkeypatch):
    monkeypatch.setenv("OVERSQUASH_DATA", str(tmp_path))
    with pytest.raises(DataError, match=r"edges: it does not exist.*unset OVERSQUASH_DATA"):
        raw_files("Toy")
    assert not server.requests


def test_only_sources_without_a_pinned_commit_lack_a_hash():
    assert {file.dataset for file in download.manifest()} >= set(osq.BENCHMARKS)
    for file in download.manifest():
        assert bool(file.sha256) == ("/master/" not in file.url and not file.url.endswith(".zip"))


@pytest.mark.data
@pytest.mark.parametrize(("name", "nodes"), [("Cornell", 183), ("MUTAG", 3371), ("Disease", 2665)])
def test_load_downloads_on_first_use(server, monkeypatch, name, nodes):
    files, archive = [], io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for file in download.manifest():
            if file.dataset == name:
                page, path = "/" + file.url.rpartition("/")[2], Path(server.data, file.path)
                zipped.write(path, f"{name}/{path.name}")
                server.pages[page] = path.read_bytes(), None
                files.append(file._replace(url=server.url + page))
    server.pages[f"/{name}.zip"] = archive.getvalue(), None
    monkeypatch.setattr(download, "manifest", lambda: files)
    assert osq.as_graph(osq.load(name)).num_nodes == nodes
    assert len(server.requests) == len({file.url for file in files})
