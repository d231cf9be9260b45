-- Percent-encoding, and the server's address.
local Failure = require(script.Parent.failure)

local Url = {}

local LOOPBACK = {["localhost"] = true, ["127.0.0.1"] = true, ["[::1]"] = true}

function Url.trim(text)
  local first = text:find("%S")
  return first and text:match(".*%S", first) or ""
end

function Url.encode(text)
  return (text:gsub("[^A-Za-z0-9_~-]", function(byte) return string.format("%%%02X", byte:byte()) end))
end

function Url.decode(text)
  return (text:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end))
end

-- Gives "?a=1&b=2", or "" for no parameters.
function Url.query(parameters)
  local fields = {}
  for name, value in pairs(parameters or {}) do
    table.insert(fields, name .. "=" .. Url.encode(tostring(value)))
  end
  table.sort(fields)
  return (#fields > 0 and "?" or "") .. table.concat(fields, "&")
end

-- Reads an address as it is typed, or copied from the review page. Gives what the routes' paths follow, and whether
-- nobody else can read what is sent there.
function Url.address(typed)
  local text = Url.trim(typed):gsub("[?#].*", ""):gsub("/+$", "")
  local scheme, rest = text:match("^(%a+)://(.*)$")
  local authority, path = (rest or text):match("^([^/]*)(.*)$")
  local host = authority:lower():gsub(":%d+$", "")
  scheme = scheme and scheme:lower() or LOOPBACK[host] and "http" or "https"
  local is_host = host:find("^[%w._-]+$") or host:find("^%[[%x:.]+%]$")
  if not is_host or path:find("[%s%c]") or (scheme ~= "http" and scheme ~= "https") then
    Failure.raise('"' .. typed .. '" is not a server\'s address. Give that of its review page, such as ' ..
      "https://anim.example:7534.")
  end
  return scheme .. "://" .. authority:lower() .. path, scheme == "https" or LOOPBACK[host] == true
end

return Url
