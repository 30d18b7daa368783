-- The shared start of commit.lua and swap.lua, which each put a new segment in the manifest.
local manifest, deleted_stamps, chunks = KEYS[1], KEYS[2], KEYS[3]
local channel, partition, name, meta, chunk_count, inline = unpack(ARGV, 1, 6)

-- A sweep or a rollback may have removed chunks since they were sent.
local function has_all_chunks()
  if inline ~= '' then return true end
  for chunk = 0, chunk_count - 1 do
    if redis.call('HEXISTS', chunks, name .. ':' .. chunk) == 0 then return false end
  end
  return true
end

local function add_segment()
  if inline ~= '' then redis.call('HSET', chunks, name .. ':0', inline) end
  if chunk_count ~= '0' then redis.call('HSET', manifest, name, meta) end
end

local function drop_chunks(segment, count)
  for chunk = 0, count - 1 do redis.call('HDEL', chunks, segment .. ':' .. chunk) end
end
