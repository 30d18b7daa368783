-- What a replica needs before it decides: the changes from the last that it knows, and the records
-- of some documents, end to end. Each argument costs the client a microsecond, so they come packed.
-- KEYS: changes, members
-- ARGV: a change, the documents' keys of 8 bytes each, the record of a document that is not known
local sub, keys, fields, records = string.sub, ARGV[2], {}, {}
for at = 1, #keys / 8 do fields[at] = sub(keys, 8 * at - 7, 8 * at) end
for first = 1, #fields, 2000 do
  local found = redis.call('HMGET', KEYS[2], unpack(fields, first, math.min(first + 1999, #fields)))
  for at = 1, #found do records[first + at - 1] = found[at] or ARGV[3] end
end
return {redis.call('XRANGE', KEYS[1], ARGV[1], '+'), table.concat(records)}
