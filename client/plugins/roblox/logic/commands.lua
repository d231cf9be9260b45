-- What the panel's buttons do. It reaches Studio only through what Commands.new is given.
local Failure = require(script.Parent.failure)
local Following = require(script.Parent.following)
local Gateway = require(script.Parent.gateway)
local Link = require(script.Parent.link)
local Pacer = require(script.Parent.pacer)
local Preferences = require(script.Parent.preferences)
local Saving = require(script.Parent.saving)
local Url = require(script.Parent.url)

local Commands = {}
Commands.__index = Commands

local DEFAULT_ADDRESS = "http://127.0.0.1:7534"

local function with_warnings(line, warnings)
  local lines = {line}
  for _, warning in ipairs(warnings) do table.insert(lines, "Warning: " .. warning) end
  return table.concat(lines, "\n")
end

local function title(info)
  return info.name == "" and info.id or info.name .. "@" .. info.version
end

-- `host` is as studio/main.lua makes it; the others are the modules of those names.
function Commands.new(host, panel, place, stage)
  local preferences = Preferences.new(host)
  panel:set("Server", preferences:get("server") or DEFAULT_ADDRESS)
  panel:set("Folder", preferences:get("folder") or "")
  return setmetatable({host = host, panel = panel, place = place, stage = stage, preferences = preferences,
    pacer = Pacer.new(host)}, Commands)
end

-- Runs the method called `name`, unless another is under way, and shows how it went.
function Commands:run(name)
  if self.busy then return end
  self.busy = true
  self.panel:set_busy(true)
  self.panel:say("Status", "Working...")
  local report, failure = Failure.catch(self[name], self)
  self.panel:say("Status", failure and "Error: " .. failure.message or report)
  self.panel:set_busy(false)
  self.busy = false
end

-- A token that was typed leaves the screen at once, and is kept only if the server accepts it.
function Commands:gateway()
  local typed = Url.trim(self.panel:get("Token"))
  self.panel:set("Token", "")
  if typed:find("[^!-~]") then Failure.raise("that is not a token, which is one word. Paste it again.") end
  local address = Url.address(self.panel:get("Server"))
  local token = typed ~= "" and typed or self.preferences:token(address)
  local gateway = Gateway.new(self.host, self.pacer, {address = address, token = token, user = self.host.user()})
  if typed ~= "" then
    gateway:user()
    self.preferences:set_token(address, typed)
  end
  self.preferences:set("server", address)
  return gateway
end

function Commands:typed_id()
  local id = Url.trim(self.panel:get("ID"))
  if id == "" then Failure.raise("give an ID, such as keyreel://42, or a name, such as hero/walk@approved.") end
  return id
end

function Commands:connect()
  local gateway = self:gateway()
  local name = gateway:user().name
  return "Connected to " .. gateway.address .. (name == "" and "" or " as " .. name) .. "."
end

function Commands:forget()
  local address = Url.address(self.panel:get("Server"))
  self.panel:set("Token", "")
  self.preferences:set_token(address, "")
  self:stop()
  return "No token is kept for " .. address .. "."
end

function Commands:save()
  local clips = self.place.selected_clips()
  local job = {folder = self.panel:get("Folder"), message = self.panel:get("Message"), gateway = self:gateway()}
  function job.ask(question, choices) return self.panel:ask(question, choices) end
  self.preferences:set("folder", job.folder)
  local lines = {}
  for index, clip in ipairs(clips) do
    self.panel:say("Status", "Saving " .. clip.name .. "...")
    local line, failure = Failure.catch(function() return with_warnings(Saving.save(job, clip)) end)
    table.insert(lines, line or "Error: " .. clip.name .. ": " .. failure.message)
    if failure and (failure.code == Failure.UNREACHABLE or failure.code == 401) and index < #clips then
      table.insert(lines, "The rest of the selection was not saved.")
      break
    end
  end
  return table.concat(lines, "\n")
end

function Commands:insert()
  local id, rig = self:typed_id(), self.place.selected_rig()
  local gateway = self:gateway()
  local info = gateway:describe(id)
  local bytes, warnings = gateway:download(info)
  local path = self.place.insert(self.place.load(bytes, warnings), rig, function(name, clip)
    return Link.to(info, name, clip, warnings)
  end)
  return with_warnings("Inserted " .. title(info) .. " as " .. path .. ".", warnings)
end

function Commands:preview()
  local id, rig = self:typed_id(), self.place.selected_rig()
  if not rig then Failure.raise("select a rig to preview on: a Model with Motor6Ds or Bones.") end
  self:stop()
  local stage = self.stage.new(rig)
  self.showing = stage
  local viewer, gateway, playing = {}, nil, nil
  function viewer.wanted() return self.showing == stage end
  function viewer.show(info)
    local bytes, warnings = gateway:download(info)
    local sequence = self.place.load(bytes, warnings)
    if not viewer.wanted() then return end
    stage:play(sequence)
    playing = with_warnings(info.id:find("^keyreel://live/") and "Following " .. info.id .. ", at change " ..
      info.version .. "." or "Playing " .. title(info) .. ".", warnings)
    self.panel:say("Playing", playing)
  end
  function viewer.trouble(message)
    self.panel:say("Playing", with_warnings(playing, {message}))
  end

  local info, failure = Failure.catch(function()
    gateway = self:gateway()
    local first = gateway:describe(id)
    viewer.show(first)
    return first
  end)
  if failure then
    self:stop()
    error(failure)
  end
  if info.id:find("^keyreel://live/") then
    self.host.spawn(function()
      local reason = Following.follow(gateway, self.host, info, viewer)
      if not reason then return end
      self:stop()
      self.panel:say("Playing", "The preview ended: " .. reason)
    end)
  end
  return ""
end

-- Unlike the others, it may be called at any time.
function Commands:stop()
  if self.showing then self.showing:close() end
  self.showing = nil
  self.panel:say("Playing", "")
end

return Commands
