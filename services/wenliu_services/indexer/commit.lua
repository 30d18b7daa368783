-- Commits one batch atomically. Versions are compared only here, so two replicas
-- that handle one partition cannot undo each other.
-- More ARGV: the origin, a byte for each write (1 for a reprocess, 2 for a dead letter's retry),
-- then each id and record.
local documents, origin, flags = KEYS[4], ARGV[7], ARGV[8]
local floor = redis.call('GET', KEYS[5])

-- The sign of a - b, for the 64-bit numbers that two strings begin with.
local function compare(a, b)
  local a_high, a_low = struct.unpack('>I4I4', a)
  local b_high, b_low = struct.unpack('>I4I4', b)
  return a_high ~= b_high and a_high - b_high or a_low - b_low
end

if not has_all_chunks() then return 0 end

-- A record of 8 bytes is a tombstone. In any other, bytes 9 to 16 are the stamp.
local replaced, stale, indexed = {}, {}, false
for write = 1, #flags do
  local id, record = ARGV[7 + 2 * write], ARGV[8 + 2 * write]
  local old = redis.call('HGET', documents, id)
  local newer = old and compare(record, old) or 1
  -- Below the floor, an id without a record was deleted, and its tombstone has expired.
  if not old and floor and flags:byte(write) ~= 2 and compare(record, floor) <= 0 then newer = -1 end
  if newer > 0 or (newer == 0 and flags:byte(write) == 1 and #old > 8) then
    redis.call('HSET', documents, id, record)
    replaced[#replaced + 1] = old and old:sub(9, 16) or ''
    indexed = indexed or #record > 8
  else
    stale[#stale + 1] = record:sub(9, 16)
  end
end

local stamps = table.concat(replaced)
if indexed then
  stamps = stamps .. table.concat(stale)
  add_segment()
else
  drop_chunks(name, chunk_count)
end
if #stamps > 0 then
  redis.call('APPEND', deleted_stamps, stamps)
  redis.call('HSET', manifest, 'dead', name)
end
local reached = redis.call('HGET', manifest, 'origin')
if not reached or compare(origin, reached) > 0 then redis.call('HSET', manifest, 'origin', origin) end
redis.call('PUBLISH', channel, partition)
return 1
