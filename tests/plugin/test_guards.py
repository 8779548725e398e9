import os
import socket

import pytest

from tests.plugin.serving import MANUAL
from threadline_plugin import credentials, omegat, server
from threadline_plugin.guards import PRIVATE_LIMITS, PUBLIC_LIMIT, Access


def test_other_hosts_and_other_sites_are_refused(serve, endpoint):
    tool = serve()
    own = str(tool.http.base_url).rstrip("/")
    query = {"input": MANUAL[0], "srcLangCode": "en", "trgLangCode": "fr"}

    def status(headers):
        return tool.http.get("/MTRestService/TranslateJson", params=query, headers=headers).status_code

    foreign = [
        {"host": "site.example"},
        {"host": "localhost.example:8500"},
        {"origin": "https://site.example"},
        {"origin": "null"},
        {"origin": f"{own}0"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ]
    assert [status(headers) for headers in foreign] == [403] * len(foreign)
    assert not endpoint.requests
    assert status({"host": "localhost:8500", "referer": "https://weblate.example/"}) == 200
    assert status({"origin": own, "sec-fetch-site": "same-origin"}) == 200


def test_the_api_and_the_pages_api_need_the_token(serve):
    tool = serve()
    for path in ("/api/documents", "/page/api/anything"):
        for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": "Basic ?"}):
            assert tool.http.post(path, headers=headers).status_code == 401
        assert tool.http.post(path, headers=tool.bearer).status_code in (400, 404)


def test_on_a_network_address_every_route_needs_the_token(serve, monkeypatch):
    monkeypatch.setattr(server, "Access", lambda token, is_loopback: Access(token, is_loopback=False))
    tool = serve()
    assert [tool.http.get(path).status_code for path in ("/", "/languages", "/openapi.json")] == [401] * 3
    assert tool.opus(MANUAL[0]).status_code == tool.libre(MANUAL[0]).status_code == 401
    assert tool.opus(MANUAL[0], tokenCode=tool.token).status_code == 200
    assert tool.http.get("/languages", auth=("anyone", tool.token)).status_code == 200


def test_bodies_are_bounded_whether_or_not_they_declare_their_length(serve, monkeypatch):
    tool, body = serve(), b" " * (PUBLIC_LIMIT + 1)
    assert tool.http.post("/translate", content=body).status_code == 413
    assert tool.http.post("/translate", content=iter([body])).status_code == 413
    assert tool.send(MANUAL, padding=body.decode()).status_code == 200
    monkeypatch.setitem(PRIVATE_LIMITS, "/api/", 100)
    assert tool.send(MANUAL).status_code == 413


def test_the_token_is_private_and_lasts_and_the_address_does_not(model):
    folder = credentials.server_folder()
    with server.running(settings=model) as first:
        assert (folder / "address").read_text() == first.url
        assert first.page == f"{first.url}/#token={(folder / 'token').read_text()}"
    assert not (folder / "address").exists()
    assert credentials.read_token() == first.token
    assert os.name == "nt" or (folder / "token").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("words", [["missing.xlf"], ["--tm", "missing.tmx"]])
def test_a_missing_file_stops_the_start(cli, endpoint, words):
    result = cli("serve", *words, "--port", 0, "--model", "simulated", "--base-url", endpoint.url)
    assert (result.exit_code, "missing" in result.stderr) == (2, True)


def test_a_port_in_use_is_explained(cli, endpoint):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1], "--model", "m", "--base-url", endpoint.url)
    assert (result.exit_code, "--port" in result.stderr) == (2, True)


def test_the_connector_is_installed_with_the_way_to_the_token(cli, tmp_path):
    assert cli("plugin", "omegat", "--config-dir", tmp_path).exit_code == 0
    assert (tmp_path / "plugins" / omegat.JAR.name).read_bytes() == omegat.JAR.read_bytes()
    assert (tmp_path / "plugins/threadline.path").read_text("utf-8") == str(credentials.server_folder())
