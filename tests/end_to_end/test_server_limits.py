"""The server is safe by default, and goes on whatever its clients do."""

import contextlib
import gzip
import select
import time

import deepl
import pytest
from commands import HEDDLE, assert_failed, run, wait_until
from libretranslatepy import LibreTranslateAPI
from serving import long_text, read_response, serve

BODY_LIMIT = 200_000
FRIEND = "https://friend.example"
FORM = b"q=Yes&source=en&target=de"
POST = b"POST /translate HTTP/1.1\r\nHost: localhost\r\n"
CHUNKED = POST + b"Transfer-Encoding: chunked\r\n\r\n"
# Minutes of work, of which the tests wait for none.
ENDLESS = long_text(3000)


@pytest.fixture(scope="module")
def server(t5_library):
    limits = ["--max-body", BODY_LIMIT / 1e6, "--max-requests", 8, "--client-timeout", 1]
    access = ["--allow-origin", FRIEND, "--allow-host", "proxy.example"]
    with serve(t5_library, *limits, *access, "--keep-files", 1, "--batch-size", 8) as running:
        yield running
        assert running.translate("Yes") == "Ja"


@pytest.fixture(scope="module")
def locked(t5_library):
    """No client times out, so none makes room for another by that."""
    limits = ["--max-body", BODY_LIMIT / 1e6, "--max-requests", 1, "--client-timeout", 3600]
    with serve(t5_library, *limits, HEDDLE_API_KEY="right") as running:
        yield running


def has_answer(connection):
    return bool(select.select([connection], [], [], 0)[0])


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "proxy.example", "Origin": "https://proxy.example"}, 200),
        ({"Origin": FRIEND}, 200),
        ({"Origin": "moz-extension://1234"}, 200),
        ({"Host": "foreign.example", "Origin": "http://foreign.example"}, 403),
        ({"Host": "127.0.0.1.foreign.example"}, 403),
        ({"Origin": FRIEND + ".foreign.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_hosts_and_origins(server, headers, status):
    response = server.ask("Yes", headers=headers)
    assert response.status_code == status
    allowed = headers.get("Origin") if status == 200 else None
    assert response.headers.get("Access-Control-Allow-Origin") == allowed


def test_another_address_needs_a_key(t5_library):
    """The refusal comes before anything listens, or is compiled."""
    for model in (t5_library, "no/such-model"):
        result = run(HEDDLE, "serve", model, "--listen", "0.0.0.0:0")
        assert result.returncode == 2
        assert "HEDDLE_API_KEY" in result.stderr
        assert "--open" in result.stderr


def test_an_empty_key_is_not_taken_for_none(t5_library, monkeypatch):
    monkeypatch.setenv("HEDDLE_API_KEY", "")
    result = run(HEDDLE, "serve", t5_library, "--listen", "127.0.0.1:0")
    assert result.returncode == 2
    assert "empty" in result.stderr


def test_keys(t5_library, tmp_path):
    keys = tmp_path / "keys"
    keys.write_bytes(b"\xef\xbb\xbffirst\r\n\r\n#old\r\nsecond:fx \r\n")
    with serve(t5_library, "--api-key-file", keys, HEDDLE_API_KEY="third") as server:
        assert LibreTranslateAPI(server.url, "first").translate("Yes", "en", "de") == "Ja"
        assert deepl.Translator("second:fx", server_url=server.url).get_usage().character.valid
        assert server.get("/metrics", headers={"Authorization": "Bearer third"}).ok
        for key in (None, "", "firs", "#old"):
            assert server.ask("Yes", api_key=key).status_code == 403
        with pytest.raises(deepl.AuthorizationException):
            deepl.Translator("wrong", server_url=server.url).translate_text("Yes", target_lang="DE")
        assert server.upload("a.txt", "Yes").status_code == 403
        assert server.post("/detect", data={"q": "Yes"}).status_code == 403
        assert server.get("/metrics").status_code == 403
        assert all(server.get(path).ok for path in ("/", "/health", "/languages"))
    keys.write_text("# none yet\n")
    result = run(HEDDLE, "serve", t5_library, "--api-key-file", keys, "--listen", 0)
    assert_failed(result, "has no key")


@pytest.mark.parametrize(
    "head",
    [
        b"POST /translate?api_key=wrong HTTP/1.1\r\n",
        b"POST /v2/translate?auth_key=wrong HTTP/1.1\r\n",
        POST + b"Authorization: DeepL-Auth-Key wrong\r\n",
        POST + b"Authorization: bearer wrong\r\n",
    ],
)
def test_a_wrong_key_in_the_head_is_refused_without_the_body(locked, head):
    with locked.send(head + b"Content-Length: 999\r\n\r\n") as connection:
        status, body = read_response(connection)
    assert (status, list(body.values())) == (403, ["Invalid API key"])


def test_a_proxys_password_is_not_taken_for_a_key(locked):
    assert locked.translate("Yes", headers={"Authorization": "Basic YTpi"}, api_key="right") == "Ja"


def padded(form):
    """A request with the largest body, which ends with `form`."""
    body = (b"&" + form).rjust(BODY_LIMIT, b"x")
    return POST + b"Content-Length: %d\r\n\r\n" % BODY_LIMIT + body


def test_keyless_uploads_give_way(locked):
    """There is room for four of these bodies. The oldest of all is from another address."""
    keyed = padded(FORM + b"&api_key=right")
    with contextlib.ExitStack() as stack:
        slow = stack.enter_context(locked.send(keyed[:-1], source="127.0.0.2"))
        keyless = [stack.enter_context(locked.send(padded(FORM)[:-1])) for _ in range(8)]
        wait_until(lambda: sum(map(has_answer, keyless)) == 5)
        assert [read_response(each)[0] for each in filter(has_answer, keyless)] == [429] * 5

        in_head = padded(FORM).replace(POST, POST + b"Authorization: Bearer right\r\n")
        for request in (in_head, keyed):
            with locked.send(request) as connection:
                assert read_response(connection) == (200, {"translatedText": "Ja"})
        slow.sendall(keyed[-1:])
        assert read_response(slow) == (200, {"translatedText": "Ja"})


def test_keyless_connections_give_way(locked):
    """With the one that has a key, they are as many as the server takes."""
    head = b"Content-Length: %d\r\n\r\n" % len(FORM)
    with contextlib.ExitStack() as stack:
        keyed = stack.enter_context(locked.send(POST + b"Authorization: Bearer right\r\n" + head))
        for _ in range(256):
            stack.enter_context(locked.send(POST + head))
        with locked.send(padded(FORM + b"&api_key=right")) as connection:
            assert read_response(connection) == (200, {"translatedText": "Ja"})
        keyed.sendall(FORM)
        assert read_response(keyed) == (200, {"translatedText": "Ja"})


@pytest.mark.parametrize(
    ("body", "status", "mention"),
    [
        (b"", 400, "missing q"),
        (b"q=Yes&source=en", 400, "missing target"),
        (b"q=Yes&source=en&target=xx", 400, "xx is not supported"),
        (b"q=Yes&source=en&target=de-Cyrl", 400, "de-Cyrl is not supported"),
        (b"q=Yes&source=de&target=fr", 400, "not available"),
        (b"q=%FF&source=en&target=de", 400, "UTF-8"),
        (FORM + b"&format=%FF", 400, "format is not supported"),
        (FORM + b"&alternatives=99", 400, "alternatives"),
        (FORM + b"&target=fr", 400, "one value"),
        (b'{"q": ', 400, "Invalid JSON"),
        (b'{"q": [], "source": "en", "target": "de"}', 400, "missing q"),
        (b'{"q": [["Yes"]], "source": "en", "target": "de"}', 400, "must be text"),
        (b'{"q": {}, "source": "en", "target": "de"}', 400, "must be text"),
        (b'{"q": ' + b"[" * 100_000, 413, "10000 values"),
        (b"q&" * 20_000, 413, "10000 values"),
        (FORM.ljust(BODY_LIMIT + 1, b"e"), 413, "200000 bytes"),
        (FORM.ljust(50 * BODY_LIMIT, b"e"), 413, "200000 bytes"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_bodies(server, body, status, mention):
    response = server.post("/translate", data=body)
    assert response.status_code == status
    assert mention in response.json()["error"]


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (b"Hello\r\n\r\n", 400),
        (b"GET /" + b"a" * 8000 + b" HTTP/1.1\r\n\r\n", 404),
        (b"GET /" + b"a" * 100_000, 431),
        (b"GET /health HTTP/1.1\r\n" + b"A: b\r\n" * 10_000, 431),
        (b"GET /health HTTP/1.1\r\nRange: bytes=" + b"0-1," * 2000 + b"0-1\r\n\r\n", 200),
        (b"DELETE /translate HTTP/1.1\r\n\r\n", 405),
        (POST + b"\r\n", 400),
        (POST + b"Content-Length: -1\r\n\r\n", 400),
        (POST + b"Content-Length: 25\r\nContent-Length: 5\r\n\r\n" + FORM, 400),
        (POST + b"Content-Length: 9999999\r\nExpect: 100-continue\r\n\r\n", 413),
        (POST + b"Content-Length: 25\r\nExpect: 100-continue\r\n\r\n" + FORM, 200),
        (POST + b"Content-Length: 25\r\nContent-Type: multipart/form-data\r\n\r\n" + FORM, 400),
        (CHUNKED + b"19\r\n" + FORM + b"\r\n0\r\n\r\n", 200),
        (CHUNKED + (b"1000\r\n" + b"q" * 4096 + b"\r\n") * 50, 413),
        (CHUNKED + b"0" * 3 * BODY_LIMIT, 413),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_unusual_http(server, data, status):
    with server.send(data) as connection:
        actual, body = read_response(connection)
    assert (actual, "error" in body) == (status, status != 200)


def test_a_body_at_the_limit_and_a_compressed_one(server):
    assert server.post("/translate", data=(FORM + b"&x=").ljust(BODY_LIMIT, b"x")).ok
    packed = {"data": gzip.compress(FORM), "headers": {"Content-Encoding": "gzip"}}
    assert server.post("/translate", **packed).status_code == 415


def test_an_unread_body_is_not_taken_for_a_request(server):
    inner = b"GET /health HTTP/1.1\r\n\r\n"
    outer = b"POST /nowhere HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % len(inner)
    with server.send(inner + outer + inner) as connection, connection.makefile("rb") as answers:
        statuses = [line.split()[1] for line in answers if line.startswith(b"HTTP/1.1")]
    assert statuses == [b"200", b"404"]


def test_slow_clients_time_out(server):
    """These never pause for as long as the timeout, but take longer in all."""
    with (
        server.send(b"") as silent,
        server.send(POST + b"A: ") as in_head,
        server.send(POST + b"Content-Length: 999\r\n\r\n") as in_body,
    ):
        for _ in range(100):
            if not (slow := [each for each in (in_head, in_body) if not has_answer(each)]):
                break
            for each in slow:
                each.sendall(b"q")
            time.sleep(0.1)
        assert not slow
        assert [read_response(each)[0] for each in (in_head, in_body)] == [408, 408]
        assert silent.recv(1) == b""


def test_silent_connections_give_way(t5_library):
    with (
        serve(t5_library, "--max-requests", 1, "--client-timeout", 3600) as server,
        contextlib.ExitStack() as stack,
    ):
        silent = [stack.enter_context(server.send(b"")) for _ in range(257)]
        with server.begin("Yes") as connection:
            assert read_response(connection)[0] == 200
        # Which has been idle longest depends on when their threads started.
        closed, _, _ = select.select(silent, [], [], 60)
        assert closed[0].recv(1) == b""


def test_a_long_text_holds_up_no_other_and_ends_with_its_client(server):
    cancelled = 'heddle_requests_total{route="/translate",status="499"}'
    before = server.metric(cancelled)
    with server.begin(ENDLESS) as connection:
        server.wait_for_queue(1)
        assert server.translate("Yes") == "Ja"
        assert not has_answer(connection)
    wait_until(lambda: server.metric(cancelled) == before + 1)
    server.wait_for_queue(0)


@pytest.mark.parametrize(
    ("text", "room", "mention", "short_status"),
    [(long_text(300), 8, "queue is full", 429), (ENDLESS, 3, "too much text", 200)],
    ids=["requests", "bytes"],
)
def test_overload(server, text, room, mention, short_status):
    with contextlib.ExitStack() as stack:
        for count in range(room):
            stack.enter_context(server.begin(text))
            server.wait_for_queue(count + 1)
        refused = server.ask(text)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        assert mention in refused.json()["error"]
        assert server.ask("Yes").status_code == short_status
        assert server.get("/health").json() == {"status": "ok"}
    server.wait_for_queue(0)


def test_files_cannot_be_guessed_and_expire(server):
    def upload():
        answer = server.upload("../../<b>ä</b>\\x&y.txt", "Yes")
        return answer.json()["translatedFileUrl"].removeprefix(server.url)

    other, path = upload(), upload()
    download = server.get(path)
    assert download.text == "Ja"
    assert download.headers["Content-Disposition"] == "attachment; filename*=UTF-8''x%26y_de.txt"
    assert download.headers["Content-Type"] == "application/octet-stream"
    token = path.removeprefix("/download_file/").split(".")[0]
    assert len(token) == 32
    assert token not in other
    for name in ("x%26y_de.txt", "0" * 32 + ".x%26y_de.txt", "..%2F..%2FREADME.md", ""):
        assert server.get(f"/download_file/{name}").status_code == 404
    wait_until(lambda: server.get(path).status_code == 404)


def test_files_fill_no_more_than_their_room(t5_library):
    with serve(t5_library, "--max-body", 0.002) as server:
        answers = [server.upload("a.txt", " " * 1000) for _ in range(21)]
        assert [answer.status_code for answer in answers] == [200] * 20 + [429]
        assert server.download(answers[0]).text == " " * 1000


def test_bad_files(server):
    assert "format not supported" in server.upload("a.pdf", "%PDF-").json()["error"]
    assert "line 1" in server.upload("a.json", "{").json()["error"]
    assert "multipart" in server.post("/translate_file", data={"file": "a.txt"}).json()["error"]


@pytest.mark.parametrize(("seconds", "lines", "status"), [(600, 30, 200), (0, 3000, 503)])
def test_sigterm_lets_requests_finish_for_a_time(t5_library, seconds, lines, status):
    with (
        serve(t5_library, "--stop-timeout", seconds, "--batch-size", 1) as server,
        server.send(b"") as idle,
        server.begin(long_text(lines)) as busy,
    ):
        server.wait_for_queue(1)
        server.process.terminate()
        assert read_response(busy)[0] == status
        assert idle.recv(1) == b""
        assert server.process.wait(60) == 0
