-- The opening of commit.lua and swap.lua, which each put a new segment in the manifest.
local manifest, dead_stamps, chunks = KEYS[1], KEYS[2], KEYS[3]
local channel, partition, name, listing, chunk_count, inline = unpack(ARGV, 1, 6)

-- A sweep or a rollback may have taken chunks since they were sent.
local function is_whole()
  for chunk = 0, inline == '' and chunk_count - 1 or -1 do
    if redis.call('HEXISTS', chunks, name .. ':' .. chunk) == 0 then return false end
  end
  return true
end

local function list()
  if inline ~= '' then redis.call('HSET', chunks, name .. ':0', inline) end
  if chunk_count ~= '0' then redis.call('HSET', manifest, name, listing) end
end

local function drop(segment, count)
  for chunk = 0, count - 1 do redis.call('HDEL', chunks, segment .. ':' .. chunk) end
end
