"""Addresses are only classified here. The tests that connect do so to their own listener on loopback."""

import shutil
import ssl
import subprocess
import threading
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compliance.recipients import addresses, transport
from ledger.errors import Refused
from tests.support.desk import listening

NOT_PUBLIC = (
    "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.8 198.18.0.1 224.0.0.1 "
    "255.255.255.255 :: ::1 fe80::1 fec0::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 "
    "64:ff9b::a00:1 2002:a00:1:: 2001::1"
)


@pytest.mark.parametrize("text", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused_unless_it_is_listed(text):
    assert "not public" in addresses.objection(ip_address(text), "https", [])
    assert addresses.objection(ip_address(text), "http", [ip_network(text)]) is None


@pytest.mark.parametrize("text", ["93.184.216.34", "2a00:1:2::3"])
def test_a_public_address_needs_only_https(text):
    assert addresses.objection(ip_address(text), "https", []) is None
    assert "needs https" in addresses.objection(ip_address(text), "http", [ip_network("10.0.0.0/8")])


@given(st.integers(0, 2**32 - 1))
def test_no_way_of_wrapping_an_address_in_ipv6_is_public(number):
    wrapped = [
        f"::ffff:{IPv4Address(number)}",
        f"64:ff9b::{IPv4Address(number)}",
        0x2002 << 112 | number << 80,
    ]
    assert not any(addresses.is_public(IPv6Address(each)) for each in wrapped)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("crm.example.com", "full address"),
        ("ftp://crm.example.com", "full address"),
        ("https://crm.example.com/a b", "full address"),
        ("https://crm.example.com:99999", "not a web address"),
        ("https://[::1", "not a web address"),
        ("https://me:pw@crm.example.com", "user name"),
        ("http://crm.example.com", "needs https"),
        ("https://[::ffff:127.0.0.1]/", "not public"),
    ],
)
def test_an_address_that_cannot_work_is_refused_with_its_cause(url, cause):
    with pytest.raises(Refused, match=cause):
        addresses.check_url(url, [])


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_no_spelling_of_loopback_is_connected_to_by_default(listener, host):
    with pytest.raises(transport.Undelivered, match="not public"):
        transport.post(f"http://{host}:{listener.server_port}/", b"{}", {})
    assert listener.connections == 0


def test_a_listed_address_is_reached_under_its_own_name(listener, loopback_listed):
    assert transport.post(f"http://localhost:{listener.server_port}/", b"{}", {}) == 204
    assert listener.received[0][0]["Host"] == f"localhost:{listener.server_port}"


def test_neither_a_redirect_nor_a_proxy_is_followed(listener, loopback_listed, monkeypatch):
    with listening() as elsewhere:
        listener.status, listener.location = 307, elsewhere.url
        monkeypatch.setenv("http_proxy", elsewhere.url)
        monkeypatch.setenv("no_proxy", "")
        assert transport.post(listener.url, b"{}", {}) == 307
        assert elsewhere.connections == 0


def test_a_server_that_never_answers_is_given_up_on(listener, loopback_listed, monkeypatch):
    monkeypatch.setattr(transport, "TOTAL_SECONDS", 0.3)
    release = threading.Event()
    listener.on_receipt = lambda payload: release.wait(30)
    with pytest.raises(transport.Undelivered, match="no answer"):
        transport.post(listener.url, b"{}", {})
    release.set()


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_the_certificate_must_be_trusted_and_for_the_host_name(loopback_listed, tmp_path, monkeypatch):
    pem = tmp_path / "server.pem"
    options = "-x509 -newkey ed25519 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run(
        ["openssl", "req", *options.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with listening(context) as server:
        with pytest.raises(transport.Undelivered, match="certificate"):
            transport.post(f"https://localhost:{server.server_port}/", b"{}", {})
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        with pytest.raises(transport.Undelivered, match="certificate"):
            transport.post(f"https://127.0.0.1:{server.server_port}/", b"{}", {})
        assert transport.post(f"https://localhost:{server.server_port}/", b"{}", {}) == 204
