"""Page tokens, as in search-after: a page starts after the last hit that was shown."""

import base64
from bisect import bisect_right

import numpy as np
import xxhash
from google.protobuf.message import DecodeError

from wenliu.errors import InvalidInput
from wenliu.native.jit import Records
from wenliu.v1.search_pb2 import SearchRequest
from wenliu.v1.shard_pb2 import PageToken

# How far pages reach. Export has no limit.
MAX_DEPTH = 10_000


def read_token(request: SearchRequest) -> PageToken:
    if not request.page_token:
        return PageToken()
    try:
        token = PageToken.FromString(base64.urlsafe_b64decode(request.page_token))
    except (ValueError, DecodeError):
        token = PageToken()
    whole = len(token.statistics) % 8 == len(token.excluded) % 8 == 0
    whole &= 0 <= token.expansion.now < 1 << 46
    whole &= len(token.excluded) <= 8 * MAX_DEPTH
    if token.fingerprint != _fingerprint(request) or not whole:
        raise InvalidInput("the page token is not from this search")
    if token.shown >= MAX_DEPTH:
        raise InvalidInput(f"pages reach the first {MAX_DEPTH:,} hits; export gives all matches")
    return token


def write_token(request: SearchRequest, token: PageToken) -> str:
    token.fingerprint = _fingerprint(request)
    return base64.urlsafe_b64encode(token.SerializeToString()).decode()


def _fingerprint(request: SearchRequest) -> int:
    ordering = (request.query, request.filter, request.like, request.unfold, request.collection)
    forgiving = request.prefix, request.fuzzy, request.time_zone
    choices = (max(choice, 1) for choice in (request.match, request.sort, request.scoring))
    return xxhash.xxh3_64_intdigest(
        repr((*ordering, request.sort_by, *forgiving, *choices)).encode()
    )


def count_shown(candidates: Records, sort_keys: list[bytes], token: PageToken) -> int:
    """How many of these come before the page that the token leads to."""
    if sort_keys:
        return bisect_right(sort_keys, token.sort_key)
    if not token.HasField("value"):
        return 0
    values, identities = candidates["value"], candidates["identity"]
    shown = (values > token.value) | ((values == token.value) & (identities <= token.identity))
    return int(np.count_nonzero(shown))
