"""A source's counters and errors: how a visit changes them, and how they are reported."""

from typing import TYPE_CHECKING

from wenliu.core.times import format_time, now
from wenliu.runtime.stream.intake import BatchLocation, write_receipt
from wenliu.storage.connection import Store
from wenliu.v1 import frontier_pb2 as pb
from wenliu_services.frontier import keys
from wenliu_services.frontier.keys import SourceKeys
from wenliu_services.frontier.queues import Transaction
from wenliu_services.frontier.source_settings import without_secrets

if TYPE_CHECKING:
    # It loads the HTTP client, which a server that never crawls can do without.
    from wenliu_services.frontier.results import FetchResult

COUNTED_STATES = {pb.URL_GONE: "gone", pb.URL_FAILED: "failed", pb.URL_SKIPPED: "skipped"}
# A source is failing after so many walls in a row, or with walls before half of its pages.
_MAX_WALLS_IN_A_ROW = 3


def count_visit(transaction: Transaction, health: str, result: "FetchResult") -> None:
    if result.out_of_scope:
        return
    record = result.record
    transaction.add("HINCRBY", health, "fetched", 1).add("HSET", health, "fetch_time", now())
    is_seed = record.role == pb.StoredUrl.SEED
    unread = result.state in COUNTED_STATES and not result.forbidden
    if result.state == pb.URL_FAILED or (is_seed and unread):
        error = f"{record.url}: {result.reason}"
        # Those that make a source failing are kept apart, so that a later 404 does not hide them.
        for kind in ["", *["seed_"] * is_seed, *["wall_"] * result.blocked]:
            transaction.add("HSET", health, f"{kind}error", error, f"{kind}error_time", now())
    if result.blocked and not record.blocked:
        transaction.add("HINCRBY", health, "walls", 1)
    elif result.article:
        transaction.add("HDEL", health, "walls")
    if is_seed and result.state != pb.URL_QUEUED:
        transaction.add("HSET", health, "seed_failing", int(unread))
        if not unread:
            transaction.add("HSET", health, "success_time", now())


def count_state(transaction: Transaction, health: str, result: "FetchResult") -> None:
    """Before the record takes the result's state."""
    for state, step in ((result.record.state, -1), (result.state, 1)):
        if state in COUNTED_STATES:
            transaction.add("HINCRBY", health, COUNTED_STATES[state], step)
    if step := result.blocked - result.record.blocked:
        transaction.add("HINCRBY", health, "blocked", step)


def describe(store: Store, source: pb.StoredSource) -> pb.Source:
    own, settings = SourceKeys.of(source.id), source.settings
    seed = keys.queue_member(source.id, keys.fingerprint(settings.url))
    # Read `pending` first: once it is empty, the other counts are final.
    with store.pipeline(transaction=False) as reads:
        reads.scard(own.pending).hlen(own.documents).hgetall(own.health)
        reads.zrange(own.origins, 0, -1, withscores=True).zscore(keys.REVISITS, seed)
        queued, pages, stored, origins, due = reads.execute()
    health = {name.decode(): value.decode() for name, value in stored.items()}
    idle = pb.Source.WAITING if settings.every_seconds else pb.Source.DONE
    described = pb.Source(
        id=source.id,
        settings=without_secrets(settings),
        state=pb.Source.PAUSED if source.paused else pb.Source.CRAWLING if queued else idle,
        last_fetch_time=health.get("fetch_time"),
        last_success_time=health.get("success_time"),
        next_fetch_time=format_time(due) if due and not source.paused else "",
        pages=pages,
        at_max_pages=0 < settings.max_pages <= pages,
        queued=queued,
        receipt=write_receipt(
            BatchLocation(int(part), int(origin), b"") for part, origin in origins
        ),
    )
    for name in ("gone", "failed", "skipped", "blocked", "fetched", "sent"):
        setattr(described, name, min(max(int(health.get(name, 0)), 0), 2**32 - 1))
    is_walled = described.blocked and (
        2 * described.blocked >= pages or int(health.get("walls", 0)) >= _MAX_WALLS_IN_A_ROW
    )
    is_failing = "1" in (health.get("seed_failing"), health.get("host_failing"))
    described.healthy = not (is_failing or is_walled)
    kind = "seed_" if health.get("seed_failing") == "1" else "wall_" if is_walled else ""
    described.last_error = health.get(f"{kind}error") or health.get("error", "")
    described.last_error_time = health.get(f"{kind}error_time") or health.get("error_time", "")
    return described
