#!/usr/bin/env bash
# Starts every service once, so that the compiled kernels are in the image.
set -euo pipefail
scratch=$(mktemp -d)
XDG_CACHE_HOME="$scratch" wenliu up --data "$scratch/data" --port 0 --http-port 0 >"$scratch/log" &
server=$!
until grep -q "is ready" "$scratch/log"; do
  kill -0 "$server"
  sleep 1
done
kill "$server"
wait "$server"
rm -rf "$scratch"
# Only stages on Kafka use these.
python -c "from wenliu.runtime.stream.kafka.wire import load_kernels; load_kernels()"
