-- The services and globals that Studio gives a plugin, and a record of what was done with them.
local bridge = require("bridge")
local http = require("http")
local instances = require("instances")
local scheduler = require("scheduler")

local engine = {selection = {}, settings = {}, history = {}, serialized = {}, editing = true, theme = "Light"}

local game = instances.new("DataModel", {GetService = function(self, name) return self[name] end})
engine.game = game

local function service(class, methods)
  local made = instances.new(class, methods)
  made.Parent = game
  return made
end

local workspace = service("Workspace")
workspace.CurrentCamera = instances.new("Camera")
workspace.CurrentCamera.Parent = workspace
service("ServerStorage")
service("RunService", {IsEdit = function() return engine.editing end})
service("StudioService", {GetUserId = function() return 156 end})
service("Players", {GetNameFromUserIdAsync = function(_, id) return id == 156 and "studio_user" end})
service("Selection", {
  Get = function() return engine.selection end,
  Set = function(_, selection) engine.selection = selection end,
})
service("HttpService", {
  RequestAsync = function(_, options) return http.request(options) end,
  JSONDecode = function(_, text) return bridge.call("decode_json", text) end,
  GenerateGUID = function() return bridge.call("guid", "") end,
})
service("SerializationService", {
  SerializeInstancesAsync = function(_, list)
    engine.serialized = {}
    for index, instance in ipairs(list) do engine.serialized[index] = instances.to_tree(instance) end
    scheduler.sleep(0)
    -- A test may stand in a file that Studio itself saved.
    return {bytes = engine.saved_bytes or bridge.call("write_rbxm", engine.serialized)}
  end,
  DeserializeInstancesAsync = function(_, buffer)
    scheduler.sleep(0)
    return instances.from_trees(bridge.call("read_rbxm", assert(buffer.bytes)))
  end,
})

local recording
service("ChangeHistoryService", {
  TryBeginRecording = function(_, name)
    assert(not recording, "a recording is in progress")
    recording = name
    return name
  end,
  FinishRecording = function(_, identifier, operation)
    assert(identifier == recording)
    table.insert(engine.history, operation.name .. " " .. identifier)
    recording = nil
  end,
})

local registered = {}
service("KeyframeSequenceProvider", {RegisterKeyframeSequence = function(_, sequence)
  assert(sequence:IsA("KeyframeSequence"))
  table.insert(registered, instances.to_tree(sequence))
  return tostring(#registered)
end})

-- The track that each Animator has loaded, with its sequence. Its length is known after the first step.
engine.loaded = {}

function instances.methods.LoadAnimation(animator, animation)
  assert(animator:GetFullName():find("^Workspace%."), "Cannot load the AnimationClipProvider Service.")
  local track = instances.new("AnimationTrack", {Play = function(self) self.IsPlaying = true end})
  engine.loaded[animator] = {track = track, sequence = assert(registered[tonumber(animation.AnimationId)])}
  return track
end

function instances.methods.StepAnimations(animator, seconds)
  assert(animator.Parent, "the Animator was destroyed")
  local track = engine.loaded[animator].track
  if track.IsPlaying and track.Length > 0 then
    local time = track.TimePosition + seconds
    track.TimePosition = track.Looped and time % track.Length or math.min(time, track.Length)
  end
  for _, keyframe in ipairs(engine.loaded[animator].sequence.children) do
    track.Length = math.max(track.Length, keyframe.properties.Time or 0)
  end
end

engine.studio = instances.new("Studio")
engine.studio.Theme = instances.new("StudioTheme", {GetColor = function(_, item)
  return {kind = "Color3", name = engine.theme .. " " .. item.name}
end})

local ENUMS = {
  AutomaticSize = {"Y"}, FinishRecordingOperation = {"Cancel", "Commit"}, Font = {"SourceSans"},
  InitialDockState = {"Right"}, SortOrder = {"LayoutOrder"}, TextXAlignment = {"Left"},
  StudioStyleGuideColor = {"Border", "Button", "DimmedText", "InputFieldBackground", "MainBackground", "MainText"},
}
local Enum = {}
for name, items in pairs(ENUMS) do
  Enum[name] = {}
  for _, item in ipairs(items) do Enum[name][item] = {kind = "Enum." .. name, name = item} end
end

local function datatype(kind, count)
  return {new = function(...)
    assert(select("#", ...) == count)
    return {kind = kind}
  end}
end

local function new_plugin()
  return instances.new("Plugin", {
    GetSetting = function(_, key) return engine.settings[key] end,
    SetSetting = function(_, key, value)
      assert(not key:find('[.\\"\n]') and not value:find('[\\"]'), "this would corrupt the settings file")
      engine.settings[key] = value
    end,
    CreateDockWidgetPluginGuiAsync = function(_, _, info)
      assert(info.kind == "DockWidgetPluginGuiInfo")
      engine.widget = instances.new("DockWidgetPluginGui")
      return engine.widget
    end,
    CreateToolbar = function()
      return instances.new("PluginToolbar", {CreateButton = function()
        engine.toggle = instances.new("PluginToolbarButton", {SetActive = function(_, on) engine.toggled = on end})
        return engine.toggle
      end})
    end,
  })
end

local globals = {
  assert = assert, error = error, ipairs = ipairs, math = math, pairs = pairs, pcall = scheduler.pcall,
  setmetatable = setmetatable, string = string, table = table, tonumber = tonumber, tostring = tostring, type = type,
  game = game, workspace = workspace, Enum = Enum, Instance = {new = function(class) return instances.new(class) end},
  UDim = datatype("UDim", 2), UDim2 = datatype("UDim2", 4),
  DockWidgetPluginGuiInfo = datatype("DockWidgetPluginGuiInfo", 7),
  os = {clock = scheduler.now}, task = {spawn = scheduler.spawn, wait = scheduler.sleep},
  buffer = {fromstring = function(bytes) return {bytes = bytes} end, tostring = function(it) return it.bytes end},
  settings = function() return {Studio = engine.studio} end,
}

local function run(script, plugin)
  local environment = setmetatable({script = script, plugin = plugin}, {
    __index = function(_, name) return globals[name] or error("the global " .. name .. " is not defined", 2) end,
    __newindex = function(_, name) error("the global " .. name .. " was set", 2) end,
  })
  return setfenv(assert(loadstring(script.Source, "=" .. script.Name)), environment)()
end

local modules = {}
function globals.require(module)
  assert(module:IsA("ModuleScript"))
  modules[module] = modules[module] or run(module)
  return modules[module]
end
engine.require = globals.require

-- Runs the plugin whose model is `tree`, after unloading the one before.
function engine.load_plugin(tree)
  if engine.plugin then engine.plugin.Unloading.fire() end
  engine.plugin, engine.script = new_plugin(), instances.from_trees({tree})[1]
  assert(engine.script:IsA("Script"))
  scheduler.spawn(run, engine.script, engine.plugin)
end

return engine
