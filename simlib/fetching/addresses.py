"""The guard that keeps a page's links from reaching the machine's own network."""

import errno
import socket
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

PRIVATE = "it is a private address"
_GLOBAL_UNICAST = ip_network("2000::/3")  # which leaves out NAT64, and IPv4 written as IPv6
# Python counts these as global, at least in some versions.
_SPECIAL = [ip_network(name) for name in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")]


def is_public(text: str) -> bool:
    """Return whether an IP address is on the public internet."""
    address = ip_address(text)
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _SPECIAL)


def open_public_socket(target: tuple[Any, ...]) -> socket.socket:
    """Open the socket for a row of `getaddrinfo`, or refuse a private address.

    This sees the very address that is then connected to, however the host was spelled, and whatever its name resolved
    to a moment ago.
    """
    family, kind, protocol, _, (address, *_) = target
    if not is_public(address):
        raise PermissionError(errno.EACCES, PRIVATE)
    return socket.socket(family, kind, protocol)
