-- Atomically deduplicates a batch's matches and queues the new ones. Replays change nothing.
-- ARGV: the time, then (id, version, group, matching alerts) for each write. A delete has no group.
local clock = redis.call('TIME')
local number = math.max(tonumber(redis.call('GET', sequence) or 0), clock[1] * 1e6 + clock[2])
local exists, fired, hints = {}, {}, {}

local function remember(id, group, matched, own)
  number = number + 1
  local digits = string.format('%016d', number)
  for at = 1, #matched, ALERT do
    local alert = matched:sub(at, at + ALERT - 1)
    local mark = own[alert]
    if exists[alert] == nil then exists[alert] = redis.call('HEXISTS', alerts, alert) == 1 end
    if exists[alert] and not (mark and mark:sub(PLACE + 1) == group) then
      local kind = redis.call('HINCRBY', groups, alert .. group, '1') == 1 and FIRST or COPY
      if mark then
        -- An edit that has moved it to another group.
        leave_group(id, mark)
        own[alert] = mark:sub(1, PLACE) .. group
      else
        own[alert] = alert .. kind .. digits .. group
        redis.call('ZADD', matches, '0', alert .. kind .. digits .. id)
        if kind == FIRST then fired[alert] = true end
      end
      if own[alert]:sub(ALERT + 1, ALERT + 1) == COPY then
        redis.call('ZADD', copies, '0', copy_entry(id, own[alert]))
      end
    end
  end
end

for at = 2, #ARGV, 4 do
  local id, version, group = ARGV[at], ARGV[at + 1], ARGV[at + 2]
  local marked, own = read_marks(id)
  if version >= marked then
    if group == '' then
      for _, mark in pairs(own) do hand_over(id, mark) end
      own = {}
    else
      remember(id, group, ARGV[at + 3], own)
    end
    write_marks(id, version, own)
  end
end

for alert in pairs(fired) do
  hints[#hints + 1] = alert
  local delay = redis.call('HGET', delays, alert)
  if delay and redis.call('ZADD', due, 'NX', ARGV[1] + delay, alert) == 1 then
    hints[#hints + 1] = DUE
  end
end
if #hints > 0 then
  redis.call('SET', sequence, string.format('%d', number))
  redis.call('PUBLISH', channel, table.concat(hints, ' '))
end
