import re
from pathlib import Path

from pydantic import Field

from wenliu.engine.expansion.synonyms import synonyms_of
from wenliu.engine.expansion.warmup import warm_expansion
from wenliu.engine.meaning.warmup import warm_meaning
from wenliu.engine.query.warmup import warm_search
from wenliu.errors import InvalidInput
from wenliu.runtime.rpc.workers import Worker
from wenliu.runtime.service import Context, Service
from wenliu.runtime.settings import FromEnvironment
from wenliu.storage.outages import retry_on_outage
from wenliu_services.search.cache_folder import CacheFolder
from wenliu_services.search.follower import Follower
from wenliu_services.search.mirror import MirrorUpdater
from wenliu_services.search.routing import SERVICE, Router
from wenliu_services.search.servicer import Index
from wenliu_services.search.shard import Shard
from wenliu_services.search.snapshots import Snapshots
from wenliu_services.search.synonyms import SynonymsServicer


class SearchSettings(FromEnvironment):
    # "i/n" holds the partitions that leave i when divided by n.
    shard: str = "0/1"
    # Where the mapped segments outlive the process, for a quick restart.
    cache_folder: Path | None = None
    # Of its worker processes. `wenliu up` sets it.
    worker_sockets: list[Path] = Field(default_factory=list)

    def partitions(self, count: int) -> range:
        parts = re.fullmatch(r"(\d+)/(\d+)", self.shard.strip())
        if not parts or not int(parts[1]) < int(parts[2]) <= count:
            raise InvalidInput(
                f"WENLIU_SHARD is {self.shard!r}; write i/n, where i counts from 0 and n is at "
                f"most the number of partitions, {count}"
            )
        return range(int(parts[1]), count, int(parts[2]))


def warm_up() -> None:
    warm_search()
    warm_expansion()
    warm_meaning()


def query_servicers(context: Context, snapshots: Snapshots, own: range) -> dict[str, object]:
    router = Router(context.peers, context.partitions, own, context.settings.query_timeout)
    shard = Shard(snapshots, context)
    return {"Index": Index(context, router, shard, snapshots.ranks), SERVICE: shard}


def build(context: Context) -> Service:
    settings = SearchSettings()
    own = settings.partitions(context.partitions)
    folder = CacheFolder(settings.cache_folder, f"{own.start}-of-{own.step}")
    warm_up()
    follower = Follower(context.store, own, context.stopping, folder)
    # Before it answers anything, so that no answer is short.
    retry_on_outage(follower.refresh, context.stopping)
    retry_on_outage(lambda: synonyms_of(context.store, ""), context.stopping)
    threads = [follower.run]
    for path in settings.worker_sockets:
        updater = MirrorUpdater(follower, path, context.stopping)
        context.peers.workers.append(Worker(path, updater.version))
        threads.append(updater.run)
    servicers = query_servicers(context, follower, own)
    return Service(
        servicers=servicers | {"Synonyms": SynonymsServicer(context.store)}, workers=threads
    )
