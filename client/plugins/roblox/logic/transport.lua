-- One request to the gateway: paced, signed, tried again while that may help, and turned into a failure if refused.
local Failure = require(script.Parent.failure)
local Url = require(script.Parent.url)

local Transport = {}
Transport.__index = Transport

local MOST_TRIES_WHEN_BUSY = 6
local MOST_TRIES_WHEN_UNREACHABLE = 3
local LONGEST_WAIT_SECONDS = 120
local STUDIO_LIMIT_SECONDS = 30

-- `host` has request(options), as HttpService:RequestAsync, and decode(json). `login` has an address, and perhaps a
-- token and a user's name.
function Transport.new(host, pacer, login)
  local address, private = Url.address(login.address)
  if login.token and not private then
    Failure.raise(address .. " is not encrypted, so the token was not sent. Give its https:// address.")
  end
  return setmetatable({host = host, pacer = pacer, address = address, token = login.token, user = login.user},
    Transport)
end

-- Gives nil unless `text` is a JSON object or list.
function Transport:decode(text)
  local value = Failure.catch(self.host.decode, text)
  return type(value) == "table" and value or nil
end

function Transport:refusal(reply)
  local refusal = (self:decode(reply.body) or {}).error
  local message = type(refusal) == "table" and refusal.message
  if type(message) ~= "string" then
    message = self.address .. " answered with HTTP status " .. reply.code .. ", and not as Keyreel does. " ..
      "Check the address."
  elseif reply.code == 401 then
    message = self.address .. (self.token and " did not accept the token, which may have expired or been revoked."
      or " needs a token.") .. " Paste one into Token, and press Connect."
  end
  return {message = message, code = reply.code}
end

-- Gives the reply; or nil, the failure and, if asking again may help, the seconds to wait first.
function Transport:try(request, tries)
  self.pacer:take()
  local response, failure = Failure.catch(self.host.request, request)
  if not response then
    local reason = failure.message
    failure = {code = Failure.UNREACHABLE, message = "Studio could not reach " .. self.address .. " (" .. reason ..
      "). Check the address, that the server runs with --http, and that Plugin Management lets Keyreel use it."}
    if tries >= MOST_TRIES_WHEN_UNREACHABLE then return nil, failure end
    if reason:find("exceeded limit", 1, true) then return nil, failure, STUDIO_LIMIT_SECONDS end
    -- Any other error is Studio's own refusal, such as a permission that the user denied.
    return nil, failure, reason:find("HttpError", 1, true) and tries or nil
  end
  local reply = {code = response.StatusCode, body = response.Body or "", headers = {}}
  for name, value in pairs(response.Headers or {}) do reply.headers[name:lower()] = value end
  if reply.code >= 200 and reply.code < 300 then return reply end
  failure = self:refusal(reply)
  if reply.code ~= 429 and reply.code ~= 503 then return nil, failure end
  local seconds = tonumber((reply.headers["retry-after"] or ""):match("^%s*(%d+)%s*$") or "") or tries
  if seconds > LONGEST_WAIT_SECONDS then
    failure.message = failure.message .. " Try again in " .. seconds .. " seconds."
    return nil, failure
  end
  self.pacer:hold(seconds)
  return nil, failure, tries < MOST_TRIES_WHEN_BUSY and seconds or nil
end

-- Gives {body, headers}, with the headers' names in lower case. The request must be harmless to repeat. Its failure
-- has `repeated` if an earlier try may have been carried out.
function Transport:send(method, path, parameters, body)
  local request = {Method = method, Url = self.address .. path .. Url.query(parameters), Body = body, Headers = {
    ["Authorization"] = self.token and "Bearer " .. self.token,
    ["Keyreel-User"] = self.user and Url.encode(self.user),
    ["Content-Type"] = body and "application/octet-stream",
  }}
  local tries, repeated = 0, false
  while true do
    tries = tries + 1
    local reply, failure, seconds = self:try(request, tries)
    if reply then return reply end
    failure.repeated = repeated
    if not seconds then error(failure) end
    repeated = repeated or failure.code == Failure.UNREACHABLE
    self.pacer:hold(seconds)
  end
end

-- As send, for a JSON reply that has `field`.
function Transport:json(field, method, path, parameters, body)
  local reply = self:send(method, path, parameters, body)
  local value = self:decode(reply.body)
  if not value or value[field] == nil then error(self:refusal(reply)) end
  return value
end

return Transport
