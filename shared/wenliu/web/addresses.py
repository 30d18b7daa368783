"""Which addresses a URL from the web may lead to."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Special, though some versions of Python call them global. The last is Azure's host agent.
_SPECIAL = [ip_network(block) for block in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")]
# Desktop proxies answer DNS queries from this block, and map each address back to its name.
_FAKE_IP = ip_network("198.18.0.0/15")
_LOCAL_NAMES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")


def is_fake_ip(address: str) -> bool:
    return ip_address(address) in _FAKE_IP


def may_be_proxied(host: str, addresses: list[str]) -> bool:
    """Whether a proxy may be asked for a host that nobody named. `addresses` are from local DNS.

    Where that gives no real address, the proxy resolves the name, which must not be a local one.
    """
    real = [address for address in addresses if address == host or not is_fake_ip(address)]
    name = host.rstrip(".")
    return all(map(is_public, real)) if real else "." in name and not name.endswith(_LOCAL_NAMES)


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
