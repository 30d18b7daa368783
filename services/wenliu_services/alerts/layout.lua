-- matches   A sorted set, read by prefix. A member is: alert, kind, number, document id.
-- sequence  The last number given. Numbers are microseconds, so that they rise across a rollback.
-- marks     A hash from a document's id to its version, then a mark for each alert that it matched.
--           A mark is: alert, kind, number, duplicate group.
-- groups    A hash from alert and duplicate group to the count of marks that name both.
local ALERT, PLACE, MARK, VERSION = 12, 29, 45, 16
-- The kinds: a match that alerts, and a copy of one, which is only remembered.
local FIRST, COPY = '!', '='

local function read_marks(id)
  local stored, by_alert = redis.call('HGET', marks, id) or '', {}
  for at = VERSION + 1, #stored, MARK do
    by_alert[stored:sub(at, at + ALERT - 1)] = stored:sub(at, at + MARK - 1)
  end
  return stored:sub(1, VERSION), by_alert
end

local function write_marks(id, version, by_alert)
  local parts = { version }
  for _, mark in pairs(by_alert) do parts[#parts + 1] = mark end
  if #parts > 1 then
    redis.call('HSET', marks, id, table.concat(parts))
  else
    redis.call('HDEL', marks, id)
  end
end

local function copy_entry(id, mark)
  return mark:sub(1, ALERT) .. mark:sub(PLACE + 1) .. id
end

local function leave_group(id, mark)
  local field = mark:sub(1, ALERT) .. mark:sub(PLACE + 1)
  if redis.call('HINCRBY', groups, field, -1) <= 0 then redis.call('HDEL', groups, field) end
  redis.call('ZREM', copies, copy_entry(id, mark))
end

local function forget(id, mark)
  leave_group(id, mark)
  redis.call('ZREM', matches, mark:sub(1, PLACE) .. id)
end

-- For a deleted document. A stored copy takes over its number, and so is sent only if it was not.
local function hand_over(id, mark)
  forget(id, mark)
  if mark:sub(ALERT + 1, ALERT + 1) ~= FIRST then return end
  local alert, prefix = mark:sub(1, ALERT), copy_entry('', mark)
  local entry = redis.call('ZRANGEBYLEX', copies, '[' .. prefix, '(' .. prefix .. '\255', 'LIMIT', 0, 1)[1]
  if not entry then return end
  local heir = entry:sub(#prefix + 1)
  local version, own = read_marks(heir)
  redis.call('ZREM', copies, entry)
  redis.call('ZREM', matches, own[alert]:sub(1, PLACE) .. heir)
  redis.call('ZADD', matches, '0', mark:sub(1, PLACE) .. heir)
  own[alert] = mark
  write_marks(heir, version, own)
end
