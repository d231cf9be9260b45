-- The routes of docs/reference/http.md that the plugin uses. Each yields, and raises a failure if it is refused.
local Failure = require(script.Parent.failure)
local Transport = require(script.Parent.transport)
local Url = require(script.Parent.url)

local Gateway = {}
Gateway.__index = Gateway

-- With its address and headers, a request stays under Studio's 1,000,000 bytes.
local PART_BYTES = 900000
-- Studio makes few requests at once, and cannot cancel one, so an abandoned wait must end soon.
local WAIT_SECONDS = 10

-- Takes what Transport.new does, and `host` also has guid().
function Gateway.new(host, pacer, login)
  local transport = Transport.new(host, pacer, login)
  return setmetatable({transport = transport, address = transport.address, guid = host.guid}, Gateway)
end

local function asset(id)
  return "/v1/assets/" .. Url.encode(id)
end

function Gateway:user()
  return self.transport:json("user", "GET", "/v1/me").user
end

-- Gives the VersionInfo of any ID or name.
function Gateway:describe(id)
  return self.transport:json("info", "GET", asset(id)).info
end

-- Gives the .rbxm bytes of the version that `info` describes, and the conversion's warnings.
function Gateway:download(info)
  local reply = self.transport:send("GET", asset(info.id) .. "/content",
    {format = "rbxm", mesh = false, store = info.store})
  return reply.body, self.transport:decode(Url.decode(reply.headers["keyreel-warnings"] or "[]")) or {}
end

-- Gives a live ID's info once it has changed from `info`, or after a while.
function Gateway:watch(info)
  return self.transport:json("info", "GET", asset(info.id) .. "/watch",
    {after = info.version, wait = WAIT_SECONDS, store = info.store}).info
end

local function upload_in_parts(transport, bytes, parameters)
  local id = transport:json("id", "POST", "/v1/parts", nil, bytes:sub(1, PART_BYTES)).id
  local path = "/v1/parts/" .. Url.encode(id)
  local reply, failure = Failure.catch(function()
    for offset = PART_BYTES, #bytes - 1, PART_BYTES do
      transport:send("PUT", path, {offset = offset}, bytes:sub(offset + 1, offset + PART_BYTES))
    end
    parameters.parts = id
    return transport:json("assets", "POST", "/v1/upload", parameters, "")
  end)
  if reply then return reply end
  if failure.code ~= Failure.UNREACHABLE then Failure.catch(transport.send, transport, "DELETE", path) end
  error(failure)
end

-- Stores the first clip in the .rbxm `bytes`, with the parameters of POST /v1/upload in `options`. Gives the receipt,
-- and all warnings.
function Gateway:upload(bytes, options)
  local parameters = {clip_index = 0, request_id = self.guid()}
  for name, value in pairs(options) do parameters[name] = value end
  local reply, failure
  if #bytes <= PART_BYTES then
    reply = self.transport:json("assets", "POST", "/v1/upload", parameters, bytes)
  else
    reply, failure = Failure.catch(upload_in_parts, self.transport, bytes, parameters)
    if failure and not (failure.code == 404 and failure.repeated) then error(failure) end
    -- An upload whose answer was lost has used its parts up. With new ones, its request_id gets that answer.
    reply = reply or upload_in_parts(self.transport, bytes, parameters)
  end
  local receipt, warnings = reply.assets[1], reply.warnings
  for _, warning in ipairs(receipt.warnings) do table.insert(warnings, warning) end
  return receipt, warnings
end

return Gateway
