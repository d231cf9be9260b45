-- The program that studio.py runs: what a person does in Studio, and what they see.
package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path

local bridge = require("bridge")
local engine = require("engine")
local http = require("http")
local instances = require("instances")
local scheduler = require("scheduler")

local user = {engine = engine, http = http, scheduler = scheduler, load_plugin = engine.load_plugin}

local function controls(class)
  local found = {}
  for _, item in ipairs(engine.widget:GetDescendants()) do
    if item:IsA(class) and item.Parent.Visible then table.insert(found, item) end
  end
  return found
end

function user.control(class, name)
  for _, item in ipairs(controls(class)) do
    if item.Name == name then return item end
  end
  return nil
end

function user.text(name)
  local control = user.control("TextBox", name) or user.control("TextLabel", name)
  assert(not control.RichText, name .. " would show markup")
  return control.Text
end

function user.fill(name, text)
  user.control("TextBox", name).Text = text
end

-- The buttons of the question that is being asked.
function user.choices()
  local cancel, texts = user.control("TextButton", "Cancel"), {}
  for index, button in ipairs(cancel and cancel.Parent:GetChildren() or {}) do texts[index] = button.Text end
  return texts
end

function user.click(name)
  assert(user.control("TextButton", name), "there is no button " .. name).Activated.fire()
end

-- Gives the status, once the plugin has finished or has a question.
function user.settle()
  scheduler.run_until(function()
    return user.control("TextButton", "Connect").AutoButtonColor or user.control("TextButton", "Cancel")
  end)
  return user.text("Status")
end

function user.press(name)
  user.click(name)
  return user.settle()
end

function user.await_playing(text)
  scheduler.run_until(function() return user.text("Playing"):find(text, 1, true) end)
  return user.text("Playing")
end

-- `path` is a list of names.
function user.find(path)
  local instance = engine.game
  for _, name in ipairs(path) do instance = assert(instance:FindFirstChild(name), name .. " is not there") end
  return instance
end

function user.add(path, trees)
  for _, instance in ipairs(instances.from_trees(trees)) do instance.Parent = user.find(path) end
end

function user.tree(path)
  return instances.to_tree(user.find(path))
end

function user.select(...)
  engine.selection = {}
  for index, path in ipairs({...}) do engine.selection[index] = user.find(path) end
end

function user.frames(count, seconds)
  for _ = 1, count do engine.game.RunService.Heartbeat.fire(seconds) end
end

-- Each model in Workspace that is playing something.
function user.playing()
  local found = {}
  for _, item in ipairs(engine.game.Workspace:GetDescendants()) do
    local loaded = engine.loaded[item]
    if loaded and loaded.track.IsPlaying then
      table.insert(found, {rig = item.Parent.Parent.Name, sequence = loaded.sequence, time = loaded.track.TimePosition})
    end
  end
  return found
end

local scope = setmetatable({}, {__index = function(_, name) return user[name] or _G[name] end})
for chunk in bridge.receive do
  local ok, result = xpcall(setfenv(chunk, scope), debug.traceback)
  bridge.send({ok = ok, result = result})
end
