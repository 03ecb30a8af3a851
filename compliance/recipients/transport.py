"""One POST to an address that an admin typed, which must not become a way into our own network."""

import asyncio
import socket
import ssl
from ipaddress import ip_address

from django.conf import settings

from compliance.recipients import addresses

CONNECT_SECONDS = 5
TOTAL_SECONDS = 15


class Undelivered(Exception):
    """Its text is stored and shown, so it quotes neither the address nor the answer."""


def post(url: str, body: bytes, headers: dict[str, str]) -> int:
    """The answer's status. Its body is never read, and no redirect or proxy is followed."""
    try:
        return asyncio.run(asyncio.wait_for(_post(url, body, headers), TOTAL_SECONDS))
    except TimeoutError:
        raise Undelivered(f"It gave no answer within {TOTAL_SECONDS} seconds.") from None


async def _post(url: str, body: bytes, headers: dict[str, str]) -> int:
    import httpx  # slow to import

    target = httpx.URL(url)
    host = target.raw_host.decode()
    headers = headers | {"Host": target.netloc.decode()}
    extensions = {"sni_hostname": host, "timeout": {"connect": CONNECT_SECONDS}}
    async with httpx.AsyncHTTPTransport(verify=ssl.create_default_context()) as transport:
        # Connecting to the very address that was checked leaves no room for a second, different look-up.
        for address in await _permitted(host, target.scheme):
            pinned = target.copy_with(host=address)
            request = httpx.Request("POST", pinned, content=body, headers=headers, extensions=extensions)
            try:
                response = await transport.handle_async_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
            except (httpx.TransportError, ssl.SSLError):
                raise Undelivered("It broke off, or did not answer in HTTP.") from None
            await response.aclose()
            return response.status_code
    raise Undelivered("No connection could be made, or its certificate is not trusted.")


async def _permitted(host: str, scheme: str) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Undelivered("Its host name was not found.") from None
    objections = {
        str(place[0]): addresses.objection(ip_address(place[0]), scheme, settings.WEBHOOK_NETWORKS)
        for *_, place in found
    }
    if permitted := [address for address, objection in objections.items() if objection is None]:
        return permitted
    raise Undelivered(next(iter(objections.values())))
