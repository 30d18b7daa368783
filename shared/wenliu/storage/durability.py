"""The Redis settings without which an acknowledged write could be lost."""

REQUIRED = {
    "appendonly": "yes",
    "appendfsync": "always",
    "no-appendfsync-on-rewrite": "no",
    "maxmemory-policy": "noeviction",
}

# Older ones may answer a transaction before they know whether its commit succeeds.
KVROCKS_OLDEST = (2, 14)
KVROCKS_REQUIRED = {
    "rocksdb.write_options.sync": "yes",
    "rocksdb.write_options.disable_wal": "no",
    # With a limit, a script could stop halfway and its first writes still be committed.
    "rocksdb.write_options.write_batch_max_bytes": "0",
    # Otherwise scripts run side by side.
    "lua-strict-key-accessing": "no",
    "txn-context-enabled": "no",
    "redis-cursor-compatible": "yes",
    "cluster-enabled": "no",
}
# Otherwise it keeps its old logs, and the deleted text in them, for three hours.
KVROCKS_NO_ARCHIVE = {"rocksdb.wal_ttl_seconds": "0", "rocksdb.wal_size_limit_mb": "0"}
