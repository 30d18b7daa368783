-- Compare-and-set: replaces a merge's source segments with the merged one.
-- More ARGV: the merge token that was read, the SHA-1 and the length of the deleted stamps that
-- were read, those of them that the merge kept, then each source's name and chunk count.
local token, digest, read, left = ARGV[7], ARGV[8], tonumber(ARGV[9]), ARGV[10]

-- For an empty range, Kvrocks gives nil.
local function stamps_between(first, last)
  return redis.call('GETRANGE', deleted_stamps, first, last) or ''
end

local function is_unchanged()
  if (redis.call('HGET', manifest, 'merge') or '') ~= token or not has_all_chunks() then return false end
  for at = 11, #ARGV, 2 do
    if redis.call('HEXISTS', manifest, ARGV[at]) == 0 then return false end
  end
  -- After a rollback, a document that the merge dropped may be live again.
  return read == 0 or redis.sha1hex(stamps_between(0, read - 1)) == digest
end

if not is_unchanged() then
  drop_chunks(name, chunk_count)
  return 0
end
for at = 11, #ARGV, 2 do
  redis.call('HDEL', manifest, ARGV[at])
  drop_chunks(ARGV[at], ARGV[at + 1])
end
add_segment()
if read > 0 then
  -- Deletes made during the merge are kept. They name stamps, so they apply to the new segment.
  redis.call('SET', deleted_stamps, left .. stamps_between(read, -1))
  redis.call('HSET', manifest, 'dead', name)
end
redis.call('HSET', manifest, 'merge', name)
redis.call('PUBLISH', channel, partition)
return 1
