-- Talks to studio.py, which sends Lua chunks and reads lines of JSON.
local bridge = {}

local function json(value)
  if type(value) == "string" then
    return '"' .. value:gsub('[%z\1-\31"\\]', function(byte) return ("\\u%04x"):format(byte:byte()) end) .. '"'
  elseif type(value) ~= "table" then
    return value == nil and "null" or tostring(value)
  end
  local items = {}
  if next(value) == nil or value[1] ~= nil then
    for index, item in ipairs(value) do items[index] = json(item) end
    return "[" .. table.concat(items, ",") .. "]"
  end
  for key, item in pairs(value) do table.insert(items, json(key) .. ":" .. json(item)) end
  return "{" .. table.concat(items, ",") .. "}"
end

function bridge.send(message)
  io.stdout:write(json(message), "\n")
  io.stdout:flush()
end

-- Gives nil at the end of the input.
function bridge.receive()
  local size = io.stdin:read("*l")
  return size and assert(loadstring(io.stdin:read(tonumber(size)), "=test"))
end

-- Calls one of studio.py's SERVICES.
function bridge.call(service, argument)
  bridge.send({service = service, argument = argument})
  return bridge.receive()()
end

return bridge
