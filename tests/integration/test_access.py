"""Who may do what: the two tokens, TLS, commands from afar, and the files that pipelines never see."""

import os
import re
import signal
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from client import query, weir
from contract import OPERATIONS
from harness.daemon import PATIENCE_SECONDS, PIPELINES, STATEMENTS, wait_for
from sources import NUMBERS, view

# Beside these, the read-only token may call only GET routes.
QUERYING = {
    ("POST", STATEMENTS),
    ("POST", STATEMENTS + "/{statement_id}/cancel"),
    ("DELETE", STATEMENTS + "/{statement_id}"),
}


def reload(daemon):
    def outcomes():
        return re.findall(r"reloaded|cannot reload.*", daemon.log.read_text())

    before = len(outcomes())
    daemon.process.send_signal(signal.SIGHUP)
    return wait_for(lambda: outcomes()[before:], "the reload")[0]


def accepts(daemon, token):
    return {200: True, 401: False}[daemon.request("GET", PIPELINES, token=token).status]


def test_the_read_only_token_reads_and_queries_and_nothing_else(daemon, data):
    token = (data / "read-token").read_text()
    assert (data / "read-token").stat().st_mode & 0o777 == 0o600
    daemon.checks_replies = False
    for method, path in OPERATIONS:
        reply = daemon.request(method, re.sub(r"\{\w+\}", "none", path), token=token)
        is_allowed = method == "GET" or (method, path) in QUERYING
        assert reply.status in ((200, 400, 404) if is_allowed else (403,)), (method, path)
    reader = "--url", daemon.address + "/", "--token-file", data / "read-token"
    assert weir("sql", *reader, "--format", "csv", "SELECT 7 AS n").stdout == "n\n7\n"
    assert "may only read" in weir("token", "--rotate", "--read-only", *reader, status=1).stderr


@pytest.mark.parametrize(
    ("flags", "name", "other"), [((), "token", "read-token"), (("--read-only",), "read-token", "token")]
)
def test_a_token_is_rotated_without_a_restart(daemon, data, flags, name, other):
    old, kept = weir("token", "--data", data, *flags).stdout.strip(), (data / other).read_text()
    assert accepts(daemon, old)
    new = weir("token", "--data", data, "--rotate", *flags).stdout.strip()
    assert (accepts(daemon, old), accepts(daemon, new), accepts(daemon, kept)) == (False, True, True)
    assert (data / name).read_text() == new
    assert new not in daemon.log.read_text()


def test_a_reload_takes_up_good_tokens_only(daemon, data):
    chosen = "an-operators-own-token"
    (data / "token").write_text(chosen + "\n")
    assert reload(daemon) == "reloaded"
    assert (accepts(daemon, daemon.token), accepts(daemon, chosen)) == (False, True)
    for bad, problem in (
        ("", "is empty"),
        ("short", "from 16"),
        ((data / "read-token").read_text(), "differ"),
    ):
        (data / "token").write_text(bad)
        assert problem in reload(daemon)
        assert accepts(daemon, chosen)
    (data / "token").unlink()
    assert reload(daemon) == "reloaded"
    assert (accepts(daemon, chosen), accepts(daemon, (data / "token").read_text())) == (False, True)


def test_a_stream_ends_with_its_token(daemon, data, write):
    pipeline = daemon.define(write(NUMBERS))
    with closing(HTTPConnection(urlsplit(daemon.address).netloc, timeout=PATIENCE_SECONDS)) as connection:
        headers = {"Authorization": "Bearer " + (data / "read-token").read_text()}
        connection.request("GET", f"{pipeline.route}/events/stream", headers=headers)
        stream = connection.getresponse()
        assert stream.status == 200
        weir("token", "--data", data, "--read-only", "--rotate")
        update_id = pipeline.start()
        assert update_id not in stream.read().decode()


def certify(folder, name):
    """Writes a new key, and a certificate that it has signed for the host `name`."""
    folder.mkdir(exist_ok=True)
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    )
    names = "-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{name}"
    subprocess.run([*command.split(), *names], cwd=folder, check=True, capture_output=True)
    return "--tls-cert", folder / "cert.pem", "--tls-key", folder / "key.pem"


def shown_certificate(daemon):
    return ssl.get_server_certificate(("127.0.0.1", urlsplit(daemon.address).port))


def test_commands_reach_a_tls_daemon_by_folder_and_by_url(serve, data, tmp_path):
    daemon = serve(*certify(tmp_path, "localhost"))
    assert daemon.address.startswith("https://127.0.0.1:")
    assert query(data, "SELECT 7 AS n") == [{"n": 7}]

    url, trust = daemon.address.replace("127.0.0.1", "localhost"), ("--ca-file", tmp_path / "cert.pem")
    environment = os.environ | {"WEIR_URL": url, "WEIR_TOKEN": daemon.token}
    assert weir("sql", *trust, "--format", "csv", "SELECT 7 AS n", env=environment).stdout == "n\n7\n"
    assert "--ca-file" in weir("sql", "SELECT 7", env=environment, status=1).stderr
    by_another_name = weir("sql", "--url", daemon.address, *trust, "SELECT 7", env=environment, status=1)
    assert "certificate" in by_another_name.stderr
    weir("sql", "--url", url.replace("https", "http"), "SELECT 7", env=environment, status=1)


def test_a_reload_takes_up_a_good_certificate_only(serve, data, tmp_path):
    daemon = serve(*certify(tmp_path, "first.invalid"))
    certify(tmp_path, "second.invalid")
    second = (tmp_path / "cert.pem").read_text()
    assert shown_certificate(daemon) != second
    assert reload(daemon) == "reloaded"
    assert shown_certificate(daemon) == second

    certify(tmp_path / "third", "third.invalid")
    (tmp_path / "third/cert.pem").replace(tmp_path / "cert.pem")
    assert "do not match" in reload(daemon)
    assert shown_certificate(daemon) == second
    assert query(data, "SELECT 7 AS n") == [{"n": 7}]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (("--listen", "0.0.0.0:0"), "--behind-proxy"),
        (("--listen", "[::]:0"), "--behind-proxy"),
        (("--tls-cert", __file__), "needs both"),
        (("--tls-cert", __file__, "--tls-key", __file__), "not a PEM certificate"),
    ],
)
def test_unsafe_listening_is_refused(data, options, problem):
    assert problem in weir("serve", "--data", data, *options, status=2).stderr


def test_tls_or_a_proxy_allows_listening_everywhere(serve, data, tmp_path):
    for options in (("--behind-proxy",), certify(tmp_path, "weir.invalid")):
        daemon = serve("--listen", "0.0.0.0:0", *options)
        assert urlsplit(daemon.address).hostname == "127.0.0.1"
        assert query(data, "SELECT 7 AS n") == [{"n": 7}]
        daemon.stop()


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (("--url", "http://0.0.0.0:1"), "needs https"),
        (("--url", "localhost:1"), "such as https://"),
        (("--url", "http://localhost:1"), "needs --token-file"),
        (("--url", "http://localhost:1", "--data", "data"), "not both"),
        (("--data", "data", "--ca-file", "ca.pem"), "go with --url"),
    ],
)
def test_a_bad_target_is_a_misuse(options, problem):
    assert problem in weir("sql", *options, "SELECT 1", status=2).stderr


def test_no_pipeline_reads_the_key_the_config_or_a_token(serve, data, files, write):
    options = certify(files / "secrets", "localhost")
    (config := files / "secrets/weir.conf").write_text("# PRIVATE\n")
    data.mkdir()
    (files / "secrets/reader").write_text("PRIVATE-and-long-enough")
    (data / "read-token").symlink_to(files / "secrets/reader")
    serve("--config", config, *options)

    names = (f"p{number}" for number in range(10))

    def run(path, status):
        sql = view("leak", f"SELECT * FROM read_files('{path}', format => 'text')")
        sources = write(sql, next(names))
        done = weir("run", sources.root, "--data", data, status=status)
        return done.stdout + done.stderr

    (files / "link").symlink_to(files / "secrets/key.pem")
    for name in ("secrets/key.pem", "secrets/weir.conf", "secrets/reader", "link"):
        assert "no pipeline may read" in run(files / name, 1)

    # A renewal points the key's name at a new file, under workers that already run.
    (files / "secrets/key.pem").rename(files / "renewed.pem")
    (files / "secrets/key.pem").symlink_to(files / "renewed.pem")
    assert "no pipeline may read" in run(files / "renewed.pem", 1)

    (files / "secrets/key.pem").unlink()
    (files / "renewed.pem").rename(files / "secrets/key.pem")
    run(files / "secrets", 0)
    lines = [row["value"] for row in query(data, "SELECT value FROM leak")]
    assert sorted(lines) == sorted((files / "secrets/cert.pem").read_text().splitlines())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write to another user's folder")
def test_root_starts_no_private_daemon_in_another_users_folder(data, write):
    sources = write(NUMBERS)
    weir("run", sources.root, "--data", data, "--set", f"input={sources.input}")
    os.chown(data / "state.db", 65534, 65534)
    assert "belongs to user 65534" in weir("sql", "--data", data, "SELECT 1", status=1).stderr
