-- Puts a merged segment in the place of its parts, unless another merge came first.
-- KEYS: manifest, dead, chunks
-- ARGV: the merge mark that was read, the SHA-1 and the length of the dead stamps that were read,
--       those of them that the merge did not drop, segment name, listing, chunk count, then
--       (name, chunk count) for each part
local name, chunks, read = ARGV[5], tonumber(ARGV[7]), tonumber(ARGV[3])

local function drop(segment, count)
  for chunk = 0, count - 1 do redis.call('HDEL', KEYS[3], segment .. ':' .. chunk) end
end

local function still_holds()
  if (redis.call('HGET', KEYS[1], 'merge') or '') ~= ARGV[1] then return false end
  for chunk = 0, chunks - 1 do
    if redis.call('HEXISTS', KEYS[3], name .. ':' .. chunk) == 0 then return false end
  end
  for at = 8, #ARGV, 2 do
    if redis.call('HEXISTS', KEYS[1], ARGV[at]) == 0 then return false end
  end
  -- After a rollback, a document that the merge dropped may be alive again.
  return read == 0 or redis.sha1hex(redis.call('GETRANGE', KEYS[2], 0, read - 1)) == ARGV[2]
end

if not still_holds() then
  drop(name, chunks)
  return 0
end
for at = 8, #ARGV, 2 do
  redis.call('HDEL', KEYS[1], ARGV[at])
  drop(ARGV[at], tonumber(ARGV[at + 1]))
end
if chunks > 0 then redis.call('HSET', KEYS[1], name, ARGV[6]) end
if read > 0 then
  -- Deaths since the merge began follow their documents into the new segment, by their stamps.
  redis.call('SET', KEYS[2], ARGV[4] .. redis.call('GETRANGE', KEYS[2], read, -1))
  redis.call('HSET', KEYS[1], 'dead', name)
end
redis.call('HSET', KEYS[1], 'merge', name)
return 1
