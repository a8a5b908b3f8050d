"""What dojo will and will not ask of a site. Every address here is one of these tests' own."""

import ssl
import threading
import time
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
import trustme
from classes import open_database
from course_sites import CourseSite
from flask import Response, redirect
from hypothesis import given, settings
from hypothesis import strategies as st
from urllib3.util import parse_url
from werkzeug.serving import make_server

from dojo.server.errors import Refused
from dojo.server.lti import network
from dojo.server.lti.platforms import origin_of
from dojo.server.lti.services import Services


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    with closing(open_database(tmp_path_factory.mktemp("class"))) as scope:
        yield scope.db


@pytest.fixture
def site(db):
    with CourseSite(issuer="https://shared.example") as site:
        yield site.register_in(db)


def test_no_request_leaves_the_sites_own_addresses(db, site):
    with CourseSite() as other, Services(db, site.platform) as services:
        elsewhere = f"{other.url}/roster"
        site.answers += [
            ("/roster", redirect(elsewhere)),
            ("/roster", ({"members": []}, {"Link": f'<{elsewhere}>; rel="next"'})),
        ]
        disguised = f"{site.url}@{urlsplit(other.url).netloc}/roster"
        for url in (f"{site.url}/roster", f"{site.url}/roster", elsewhere, disguised):
            with pytest.raises(Refused, match=r"redirect|not registered"):
                services.members(url)
    assert other.asked == []


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_network_needs_the_operators_word(db, host):
    with CourseSite(host=host) as site:
        public = replace(site.register_in(db).platform, private=False)
        with pytest.raises(Refused, match="private network"):
            network.SiteSession(public).get(public.keys_url)
    assert site.asked == []


def test_a_public_site_is_reached_at_the_checked_address(site, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("site.invalid").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    monkeypatch.setattr(network, "_public_addresses", lambda origin: ["127.0.0.1"])

    def echo(environ, start_response):
        return Response(environ["HTTP_HOST"])(environ, start_response)

    server = make_server("127.0.0.1", 0, echo, ssl_context=context)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    right, wrong = (f"https://{name}.invalid:{server.port}" for name in ("site", "other"))
    try:
        with network.SiteSession(
            replace(site.platform, private=False, addresses=[right, wrong])
        ) as session:
            assert session.get(right).text == f"site.invalid:{server.port}"
            with pytest.raises(Refused, match="certificate"):
                session.get(wrong)
    finally:
        server.shutdown()


def test_an_answer_is_limited_in_time_and_size(site, monkeypatch):
    def drip():
        for _ in range(40):
            time.sleep(0.05)
            yield b" "

    site.answers += [
        ("/keys", "x" * 1001),
        ("/keys", Response(drip())),
        ("/keys", lambda: time.sleep(2) or ""),
    ]
    with network.SiteSession(site.platform, 1000) as session:
        for words in ("over 1,000 bytes", "did not answer", "did not answer"):
            with pytest.raises(Refused, match=words):
                session.get(site.platform.keys_url)
            monkeypatch.setattr(network, "TIMEOUT_SECONDS", 0.3)


@pytest.mark.parametrize(
    "answer", ["", "<html>", "[]", '{"members": [{}]}', "[" * 100_000], ids=len
)
def test_an_answer_that_makes_no_sense_is_explained(db, site, answer):
    with Services(db, site.platform) as services:
        for path in ("/token", "/roster"):
            site.answers.append((path, answer))
            with pytest.raises(Refused):
                services.members(f"{site.url}/roster")


def test_two_clients_of_one_issuer_never_share_a_token(db, site):
    for client in ("one", "two", "one"):
        with Services(db, replace(site.platform, client_id=client)) as services:
            services.members(f"{site.url}/roster")
    assert site.asked.count("/token") == 2


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"@\\/?#:;'% \t[].", "a.example", "B", "443", "::1", "ก"]), max_size=7
    )
)
def test_an_origin_is_the_one_that_a_request_would_go_to(parts):
    url = "https://" + "".join(parts)
    if origin := origin_of(url):
        seen = parse_url(url)
        assert origin == f"https://{seen.host}" + (
            "" if seen.port in (None, 443) else f":{seen.port}"
        )
