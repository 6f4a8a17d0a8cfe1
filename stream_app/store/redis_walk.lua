-- Up to `count` members of a sorted set, with their scores, that follow (score, member) and score below `stop`.
-- That member may have gone. Thousands can share a score, so its spot among them is found by bisection.
local ranks, score, member, stop, count = KEYS[1], ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])

-- Lua's own comparison follows the server's locale; a sorted set's follows the bytes.
local function follows(other)
  for at = 1, math.min(#other, #member) do
    if other:byte(at) ~= member:byte(at) then
      return other:byte(at) > member:byte(at)
    end
  end
  return #other > #member
end

local low, high = redis.call('ZCOUNT', ranks, '-inf', '(' .. score), redis.call('ZCOUNT', ranks, '-inf', score)
while low < high do
  local middle = math.floor((low + high) / 2)
  if follows(redis.call('ZRANGE', ranks, middle, middle)[1]) then
    high = middle
  else
    low = middle + 1
  end
end

local last = math.min(low + count, redis.call('ZCOUNT', ranks, '-inf', '(' .. stop)) - 1
return last < low and {} or redis.call('ZRANGE', ranks, low, last, 'WITHSCORES')
