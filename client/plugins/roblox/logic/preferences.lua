-- What is kept in Studio's plugin settings. Studio's file breaks on a period in a key or a backslash anywhere, so both
-- keys and values are percent-encoded.
local Url = require(script.Parent.url)

local Preferences = {}
Preferences.__index = Preferences

-- `host` has get_setting(key) and set_setting(key, value).
function Preferences.new(host)
  return setmetatable({host = host}, Preferences)
end

local function key(name)
  return "Keyreel_" .. Url.encode(name)
end

-- Gives nil if it is not set, or is empty.
function Preferences:get(name)
  local value = self.host.get_setting(key(name))
  return type(value) == "string" and value ~= "" and Url.decode(value) or nil
end

function Preferences:set(name, value)
  self.host.set_setting(key(name), Url.encode(value))
end

-- Each server has its own, so that none is sent another's.
function Preferences:token(address)
  return self:get("token " .. address)
end

function Preferences:set_token(address, token)
  self:set("token " .. address, token)
end

return Preferences
