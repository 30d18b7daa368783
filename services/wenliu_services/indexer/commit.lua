-- Takes in one batch, all at once. Whether a write is fresh is judged only here, so two replicas
-- that handle one partition cannot undo each other.
-- KEYS: documents, manifest, dead, chunks
-- ARGV: origin, segment name, listing, chunk count, then (id, record, reprocess) for each write
local origin, name, listing, chunks = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])

-- The sign of a - b, for the 64-bit numbers that two strings begin with.
local function compare(a, b)
  local a_high, a_low = struct.unpack('>I4I4', a)
  local b_high, b_low = struct.unpack('>I4I4', b)
  return a_high ~= b_high and a_high - b_high or a_low - b_low
end

for chunk = 0, chunks - 1 do
  if redis.call('HEXISTS', KEYS[4], name .. ':' .. chunk) == 0 then return 0 end
end

local dead, stale, indexed = {}, {}, false
for at = 5, #ARGV, 3 do
  local id, record = ARGV[at], ARGV[at + 1]
  local old = redis.call('HGET', KEYS[1], id)
  local newer = old and compare(record, old) or 1
  if newer > 0 or (newer == 0 and ARGV[at + 2] == '1' and #old > 8) then
    redis.call('HSET', KEYS[1], id, record)
    if old and #old > 8 then dead[#dead + 1] = string.sub(old, 9, 16) end
    indexed = indexed or #record > 8
  else
    stale[#stale + 1] = string.sub(record, 9, 16)
  end
end

local stamps = table.concat(dead)
if indexed then
  stamps = stamps .. table.concat(stale)
  redis.call('HSET', KEYS[2], name, listing)
else
  for chunk = 0, chunks - 1 do redis.call('HDEL', KEYS[4], name .. ':' .. chunk) end
end
if #stamps > 0 then
  redis.call('APPEND', KEYS[3], stamps)
  redis.call('HSET', KEYS[2], 'dead', name)
end
local reached = redis.call('HGET', KEYS[2], 'origin')
if not reached or compare(origin, reached) > 0 then redis.call('HSET', KEYS[2], 'origin', origin) end
return 1
