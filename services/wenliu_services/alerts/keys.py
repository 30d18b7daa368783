"""The keys of alerts. They share one tag, because copies of a text lie in many partitions."""

from importlib.resources import files
from typing import NamedTuple

from wenliu.storage.connection import Script, Store, key, script

TAG = "alerts"
# Carries the ids of alerts that have new matches, with DUE if there is something to send; or
# CHANGED, when an alert that waits for its endpoint may have been given another.
CHANNEL = key(TAG, "hints")
DUE, CHANGED = "due", "changed"


class Keys(NamedTuple):
    """Every script gets all of them, in this order. layout.lua describes the first four."""

    matches: str
    marks: str
    groups: str
    sequence: str
    alerts: str  # hash: id to StoredAlert
    names: str  # hash: name to id
    revision: str  # changes when an alert is added or removed, or its query is edited
    expiries: str  # sorted set: when each watcher's query ends
    removed: str  # set: alerts whose matches are yet to be swept away
    delays: str  # hash: the digest period of each alert that is sending
    due: str  # sorted set: when each alert that has something to send may send it
    courier: str  # the lease of the replica that sends
    copies: str  # sorted set, read by prefix: alert, duplicate group and id of each copy of a match
    edits: str  # hash: how often the query of each edited alert has changed
    scheduled: str  # set: the alerts that the scheduler looks at


KEYS = Keys(*(key(TAG, name) for name in Keys._fields))


def alerts_script(store: Store, source: str) -> Script:
    """It may use each key by its name, and what layout.lua defines."""
    names = f"local {', '.join(Keys._fields)} = unpack(KEYS)\n"
    channels = f"local channel, DUE = '{CHANNEL}', '{DUE}'\n"
    return script(store, names + channels + lua("layout") + source)


def lua(name: str) -> str:
    return (files(__package__) / f"{name}.lua").read_text()
