import socket
import webbrowser

import httpx2

from threadline_plugin.page import launcher


def test_a_double_click_opens_the_page_and_a_second_opens_the_same(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    opened = []

    def browser(address):
        opened.append(address)
        if len(opened) == 1:
            assert "<title>Threadline" in httpx2.get(address, trust_env=False).text
            assert launcher.main(port) == 0
            raise KeyboardInterrupt

    monkeypatch.setattr(webbrowser, "open", browser)
    assert launcher.main(port) == 0
    assert opened[0] == opened[1] and "/#token=" in opened[0]


def test_a_port_in_use_is_explained(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert launcher.main(taken.getsockname()[1]) == 2
    assert "Cannot listen" in capsys.readouterr().err
