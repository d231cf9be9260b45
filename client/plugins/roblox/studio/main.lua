-- The plugin's Script: gives the logic what it needs of Studio, and joins the panel to it.
local HttpService = game:GetService("HttpService")
local Players = game:GetService("Players")
local StudioService = game:GetService("StudioService")

local Commands = require(script.commands)
local Panel = require(script.panel)

local host = {now = os.clock, sleep = task.wait, spawn = task.spawn}
function host.request(options) return HttpService:RequestAsync(options) end
function host.decode(json) return HttpService:JSONDecode(json) end
function host.guid() return HttpService:GenerateGUID(false) end
function host.get_setting(key) return plugin:GetSetting(key) end
function host.set_setting(key, value) plugin:SetSetting(key, value) end

local user
-- The author, for a server without users. It is nil while Roblox cannot be asked.
function host.user()
  if not user then
    pcall(function() user = Players:GetNameFromUserIdAsync(StudioService:GetUserId()) end)
  end
  return user
end

local widget = plugin:CreateDockWidgetPluginGuiAsync("Keyreel",
  DockWidgetPluginGuiInfo.new(Enum.InitialDockState.Right, false, false, 320, 480, 260, 200))
widget.Title = "Keyreel"

local toggle = plugin:CreateToolbar("Keyreel"):CreateButton("Keyreel", "Save, insert and preview animations", "",
  "Keyreel")
toggle.ClickableWhenViewportHidden = true
toggle.Click:Connect(function() widget.Enabled = not widget.Enabled end)
widget:GetPropertyChangedSignal("Enabled"):Connect(function() toggle:SetActive(widget.Enabled) end)
toggle:SetActive(widget.Enabled)

local commands
local panel = Panel.new(widget, function(command)
  if command == "stop" then commands:stop() else commands:run(command) end
end)
commands = Commands.new(host, panel, require(script.place), require(script.stage))

plugin.Unloading:Connect(function()
  commands:stop()
  panel:close()
end)
