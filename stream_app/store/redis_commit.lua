-- Saves one step of one partition, unless its checkpoint has changed since the caller read it.
-- The changes come as one MessagePack argument, which costs the caller far less than an argument each.
local checkpoint, cases, due, ranks, census = unpack(KEYS)
local expected, replacement, packed_cases = ARGV[1], ARGV[2], ARGV[3]

if (redis.call('GET', checkpoint) or '') ~= expected then
  return 0
end
local deleted, ids, sizes, due_times, case_ranks, census_changes = unpack(cmsgpack.unpack(ARGV[4]))

-- A full Redis refuses a script's first write and no later one. Should a later one fail for another
-- reason, Redis undoes nothing, and this mark stays to say so.
redis.call('SET', checkpoint, 'half written')

-- Lua can pass a few thousand arguments at once. The number is even, to keep pairs together.
local function in_bulk(command, key, arguments)
  for first = 1, #arguments, 2000 do
    redis.call(command, key, unpack(arguments, first, math.min(first + 1999, #arguments)))
  end
end

in_bulk('HDEL', cases, deleted)
in_bulk('ZREM', due, deleted)
in_bulk('ZREM', ranks, deleted)

local fields, timers, ranked, closed, start = {}, {}, {}, {}, 1
for index, id in ipairs(ids) do
  fields[2 * index - 1], fields[2 * index] = id, string.sub(packed_cases, start, start + sizes[index] - 1)
  timers[2 * index - 1], timers[2 * index] = string.format('%d', due_times[index]), id
  start = start + sizes[index]
  if case_ranks[index] >= 0 then
    table.insert(ranked, string.format('%d', case_ranks[index]))
    table.insert(ranked, id)
  else
    table.insert(closed, id)
  end
end
in_bulk('HSET', cases, fields)
in_bulk('ZADD', due, timers)
in_bulk('ZADD', ranks, ranked)
in_bulk('ZREM', ranks, closed)

for group, change in pairs(census_changes) do
  if redis.call('HINCRBY', census, group, change) == 0 then
    redis.call('HDEL', census, group)
  end
end

redis.call('SET', checkpoint, replacement)
return 1
