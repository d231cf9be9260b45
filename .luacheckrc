std = "lua51"
max_line_length = 120

-- What Lua 5.1 and Luau have in common. Only studio/ may also name Studio's own globals.
stds.shared = {read_globals = {
  "assert", "error", "getmetatable", "ipairs", "next", "pairs", "pcall", "require", "script", "select", "setmetatable",
  "tonumber", "tostring", "type", "unpack",
  math = {fields = {"floor", "huge", "max", "min"}},
  string = {fields = {"char", "format"}},
  table = {fields = {"concat", "insert", "remove", "sort"}},
}}
stds.studio = {read_globals = {
  "buffer", "DockWidgetPluginGuiInfo", "Enum", "game", "Instance", "plugin", "settings", "task", "UDim", "UDim2",
  "workspace", os = {fields = {"clock"}},
}}
files["client/plugins/roblox/logic"] = {std = "shared"}
files["client/plugins/roblox/studio"] = {std = "shared+studio"}
