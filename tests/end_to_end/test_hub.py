"""What goes wrong with a Hub id. The failing Hubs are on the loopback interface."""

import os
import socket
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import errors, hf_hub_download
from reference import T5_SMALL


class EmptyHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        wrong_revision = self.path.startswith("/acme/model/resolve/v9/")
        self.send_response(HTTPStatus.NOT_FOUND)
        self.send_header("X-Error-Code", "RevisionNotFound" if wrong_revision else "RepoNotFound")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()


@pytest.fixture
def empty_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), EmptyHub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def closed_port():
    """Bound, so that nothing else takes it, but not listening."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"


def isolated(endpoint, home):
    """An environment with an empty cache, and none of the user's tokens or proxies."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "HF_ENDPOINT": endpoint}


def test_the_official_client_understands_the_refusals(empty_hub, tmp_path):
    options = {"endpoint": empty_hub, "cache_dir": tmp_path, "token": False}
    with pytest.raises(errors.RepositoryNotFoundError):
        hf_hub_download("nobody/nothing", "config.json", **options)
    with pytest.raises(errors.RevisionNotFoundError):
        hf_hub_download("acme/model", "config.json", revision="v9", **options)


def test_an_unknown_revision(assert_refused, empty_hub, tmp_path):
    mentions = ["no branch, tag or commit 'v9'"]
    assert_refused(
        "acme/model", "--revision", "v9", mentions=mentions, env=isolated(empty_hub, tmp_path)
    )


def test_an_unknown_id(assert_refused, empty_hub, tmp_path):
    assert_refused("nobody/nothing", mentions=["nobody/nothing"], env=isolated(empty_hub, tmp_path))


def test_no_network(assert_refused, closed_port, tmp_path):
    assert_refused(T5_SMALL, mentions=["127.0.0.1"], env=isolated(closed_port, tmp_path))


def test_a_wrong_pair_lists_the_right_ones(assert_refused, require_hub):
    require_hub(T5_SMALL)
    assert_refused(T5_SMALL, "--pair", "de-en", mentions=["de-en", "en-de", "en-fr", "en-ro"])
