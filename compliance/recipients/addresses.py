"""Which addresses a webhook may be sent to. Nothing here connects or looks a name up."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from ledger import limits
from ledger.errors import Refused

Address = IPv4Address | IPv6Address
Networks = Sequence[IPv4Network | IPv6Network]

SETTING = "MNEMOSYNE_WEBHOOK_NETWORKS"
# Mapped, NAT64 and site-local addresses all lie outside this.
GLOBAL_UNICAST = ip_network("2000::/3")
# 6to4 and protocol assignments, Teredo among them, which some Python versions call global.
NOT_PUBLIC = [ip_network(each) for each in ("2002::/16", "2001::/23", "192.0.0.0/24", "192.88.99.0/24")]


def is_public(address: Address) -> bool:
    if address.version == 6 and address not in GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not _within(address, NOT_PUBLIC)


def objection(address: Address, scheme: str, listed: Networks) -> str | None:
    if _within(address, listed):
        return None
    if not is_public(address):
        return f"The address is private, loopback or otherwise not public, and {SETTING} does not list it."
    if scheme != "https":
        return f"A notice names a person, so it needs https outside the networks in {SETTING}."
    return None


def check_url(url: str, listed: Networks) -> None:
    """Refuse what can be seen to be wrong. What a name stands for is checked on each connection."""
    import httpx  # slow to import

    limits.check_text(url, field="address", limit=limits.LABEL)
    try:
        parts, port, host = urlsplit(url), urlsplit(url).port, httpx.URL(url).host
    except (ValueError, httpx.InvalidURL):
        raise Refused("This is not a web address.", field="address") from None
    if parts.scheme not in ("http", "https") or not host or port == 0 or len(url.split()) > 1:
        raise Refused("Give a full address, such as https://crm.example.com/erasures.", field="address")
    if parts.username is not None:
        raise Refused("Leave out the user name and password: notices are signed instead.", field="address")
    try:
        problem = objection(ip_address(host), parts.scheme, listed)
    except ValueError:
        problem = None if parts.scheme == "https" or listed else "A notice names a person, so it needs https."
    if problem:
        raise Refused(problem, field="address")


def _within(address: Address, networks: Networks) -> bool:
    return any(address in network for network in networks)
