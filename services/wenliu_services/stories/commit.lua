-- Stores what a replica decided, unless another has written since it caught up.
-- KEYS: changes, then the hashes: members, centroids, aliases, absorbed
-- ARGV: the last change that the caller knows, and how many to keep; documents' keys of 8 bytes and
--   their records; slots of 2 bytes, their records, and the record of a free slot; and in JSON the
--   fields of the last two hashes, where an empty value removes its field.
local last = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
if (last and last[1] or '') ~= ARGV[1] then return false end

local sub = string.sub
local function store(hash, fields, values, count, free)
  local field_size, value_size, pending, size = #fields / count, #values / count, {}, 0
  for at = 1, count do
    local field = sub(fields, (at - 1) * field_size + 1, at * field_size)
    local value = sub(values, (at - 1) * value_size + 1, at * value_size)
    if value == free then
      redis.call('HDEL', hash, field)
    else
      pending[size + 1], pending[size + 2], size = field, value, size + 2
    end
  end
  for first = 1, size, 2000 do
    redis.call('HSET', hash, unpack(pending, first, math.min(first + 1999, size)))
  end
end

local slots = ARGV[5]
store(KEYS[2], ARGV[3], ARGV[4], #ARGV[3] / 8)
store(KEYS[3], slots, ARGV[6], #slots / 2, ARGV[7])
for at, changes in ipairs(cjson.decode(ARGV[8])) do
  for field, value in pairs(changes) do
    if value == '' then
      redis.call('HDEL', KEYS[3 + at], field)
    else
      redis.call('HSET', KEYS[3 + at], field, value)
    end
  end
end
return redis.call('XADD', KEYS[1], 'MAXLEN', ARGV[2], '*', 'slots', slots)
