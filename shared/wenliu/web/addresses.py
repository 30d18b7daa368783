"""Which addresses a URL from the web may lead to."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Special, though some versions of Python call them global. The last is Azure's host agent.
_SPECIAL = [ip_network(block) for block in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")]


def is_public(address: str) -> bool:
    """False for loopback, private, link-local, shared, reserved and multicast addresses."""
    parsed = ip_address(address)
    if isinstance(parsed, IPv6Address):
        # These forms carry an IPv4 address, which is where the packets end up.
        inner = IPv4Address(parsed.packed[-4:]) if parsed in _NAT64 else parsed.ipv4_mapped
        if inner := inner or parsed.sixtofour:
            return is_public(str(inner))
        return parsed in _GLOBAL_UNICAST and parsed.is_global
    return parsed.is_global and not (parsed.is_multicast or any(parsed in b for b in _SPECIAL))
