-- Puts a merged segment in the place of its parts, unless the partition has moved on.
-- More ARGV: the merge mark that was read, the SHA-1 and the length of the dead stamps that were
-- read, those of them that the merge did not drop, then each part's name and chunk count.
local mark, digest, read, left = ARGV[7], ARGV[8], tonumber(ARGV[9]), ARGV[10]

local function still_holds()
  if (redis.call('HGET', manifest, 'merge') or '') ~= mark or not is_whole() then return false end
  for at = 11, #ARGV, 2 do
    if redis.call('HEXISTS', manifest, ARGV[at]) == 0 then return false end
  end
  -- After a rollback, a document that the merge dropped may be alive again.
  return read == 0 or redis.sha1hex(redis.call('GETRANGE', dead_stamps, 0, read - 1)) == digest
end

if not still_holds() then
  drop(name, chunk_count)
  return 0
end
for at = 11, #ARGV, 2 do
  redis.call('HDEL', manifest, ARGV[at])
  drop(ARGV[at], ARGV[at + 1])
end
list()
if read > 0 then
  -- Deaths since the merge began follow their documents into the new segment, by their stamps.
  redis.call('SET', dead_stamps, left .. redis.call('GETRANGE', dead_stamps, read, -1))
  redis.call('HSET', manifest, 'dead', name)
end
redis.call('HSET', manifest, 'merge', name)
redis.call('PUBLISH', channel, partition)
return 1
