-- Instances, with only the members that classes.lua lists. Any other, or a value of another type, is an error.
local classes = require("classes")
local scheduler = require("scheduler")

local instances = {}
local methods = {}
local states = setmetatable({}, {__mode = "k"})

local function signal()
  local handlers, event = {}, {}
  function event.Connect(_, handler)
    local connection = {handler = handler}
    function connection.Disconnect() connection.handler = nil end
    table.insert(handlers, connection)
    return connection
  end
  function event.Wait()
    return coroutine.yield(function(wake) table.insert(handlers, {wake = wake}) end)
  end
  function event.fire(...)
    for _, connection in ipairs({unpack(handlers)}) do
      local wake = connection.wake
      connection.wake = nil
      if wake then wake(...) elseif connection.handler then scheduler.spawn(connection.handler, ...) end
    end
  end
  return event
end

local function declared(class, member)
  while class do
    if classes[class][member] ~= nil then return classes[class][member] end
    class = classes[class][1]
  end
end

local function kind(value)
  return states[value] and "Instance" or type(value) == "table" and value.kind or type(value)
end

local function set_parent(instance, parent)
  local state = states[instance]
  assert(not state.destroyed, "The Parent property is locked")
  if state.Parent == parent then return end
  if state.Parent then
    local siblings = states[state.Parent].children
    for index = #siblings, 1, -1 do
      if siblings[index] == instance then table.remove(siblings, index) end
    end
  end
  state.Parent = parent
  if parent then table.insert(states[parent].children, instance) end
end

local behaviour = {}

function behaviour.__index(instance, member)
  local state = states[instance]
  if member == "Parent" or member == "ClassName" then return state[member] end
  local default = declared(state.ClassName, member)
  if default == classes.METHOD then return assert(state.methods[member] or methods[member], member) end
  if default == classes.EVENT then
    state.events[member] = state.events[member] or signal()
    return state.events[member]
  end
  if state.values[member] ~= nil or default == classes.REFERENCE then return state.values[member] end
  if default ~= nil then return default end
  return methods.FindFirstChild(instance, member) or error(member .. " is not a valid member of " .. state.ClassName, 2)
end

function behaviour.__newindex(instance, member, value)
  if member == "Parent" then return set_parent(instance, value) end
  local state = states[instance]
  local default = declared(state.ClassName, member)
  assert(default ~= nil, member .. " is not a valid member of " .. state.ClassName)
  assert(kind(value) == (default == classes.REFERENCE and "Instance" or kind(default)), member .. " has another type")
  state.values[member] = value
  if state.events["changed " .. member] then state.events["changed " .. member].fire() end
end

-- `own` has the methods that are not those of every instance.
function instances.new(class, own)
  assert(classes[class], "Unable to create an Instance of type " .. class)
  local instance = setmetatable({}, behaviour)
  states[instance] = {ClassName = class, values = {Name = class}, attributes = {}, children = {}, events = {},
    methods = own or {}}
  return instance
end

instances.methods = methods

function methods.IsA(instance, wanted)
  assert(classes[wanted], wanted .. " is no class")
  local class = instance.ClassName
  while class and class ~= wanted do class = classes[class][1] end
  return class ~= nil
end

function methods.GetChildren(instance)
  local children = {}
  for index, child in ipairs(states[instance].children) do children[index] = child end
  return children
end

function methods.GetDescendants(instance, found)
  found = found or {}
  for _, child in ipairs(states[instance].children) do
    table.insert(found, child)
    methods.GetDescendants(child, found)
  end
  return found
end

local function first(candidates, matches)
  for _, candidate in ipairs(candidates) do
    if matches(candidate) then return candidate end
  end
  return nil
end

function methods.FindFirstChild(instance, name)
  return first(states[instance].children, function(child) return child.Name == name end)
end

function methods.FindFirstChildOfClass(instance, class)
  return first(states[instance].children, function(child) return child.ClassName == class end)
end

function methods.FindFirstChildWhichIsA(instance, class, recursive)
  return first(recursive and instance:GetDescendants() or instance:GetChildren(), function(it) return it:IsA(class) end)
end

function methods.GetFullName(instance)
  local parent = instance.Parent
  return (parent and not parent:IsA("DataModel") and parent:GetFullName() .. "." or "") .. instance.Name
end

function methods.GetAttribute(instance, name)
  return states[instance].attributes[name]
end

function methods.SetAttribute(instance, name, value)
  assert(name:find("^[%w_]+$") and #name <= 100 and not name:find("^RBX"), "bad attribute name")
  states[instance].attributes[name] = value
end

function methods.GetPropertyChangedSignal(instance, property)
  assert(instance[property] ~= nil)
  local events = states[instance].events
  events["changed " .. property] = events["changed " .. property] or signal()
  return events["changed " .. property]
end

function methods.Fire(instance, ...)
  instance.Event.fire(...)
end

function methods.ClearAllChildren(instance)
  for _, child in ipairs(instance:GetChildren()) do child:Destroy() end
end

function methods.Destroy(instance)
  if states[instance].destroyed then return end
  instance:ClearAllChildren()
  instance.Parent = nil
  states[instance].destroyed = true
end

-- Gives what saving `instance` would, as the tables that rbxm.py takes.
function instances.to_tree(instance)
  local state = states[instance]
  local tree = {class = state.ClassName, id = tostring(instance), properties = {}, attributes = {}, children = {}}
  for name, value in pairs(state.values) do
    tree.properties[name] = states[value] and {ref = tostring(value)} or value
  end
  tree.properties.LocalTransparencyModifier = nil
  for name, value in pairs(state.attributes) do tree.attributes[name] = value end
  for _, child in ipairs(state.children) do
    if child.Archivable then table.insert(tree.children, instances.to_tree(child)) end
  end
  return tree
end

-- A reference to anything outside `trees` is dropped.
function instances.from_trees(trees)
  local by_id, references = {}, {}
  local function build(tree)
    local instance = instances.new(tree.class)
    by_id[tree.id or instance] = instance
    states[instance].attributes = tree.attributes
    for name, value in pairs(tree.properties) do
      if type(value) == "table" and value.ref then
        table.insert(references, {instance, name, value.ref})
      else
        instance[name] = value
      end
    end
    for _, child in ipairs(tree.children) do build(child).Parent = instance end
    return instance
  end
  local built = {}
  for index, tree in ipairs(trees) do built[index] = build(tree) end
  for _, it in ipairs(references) do
    if by_id[it[3]] then it[1][it[2]] = by_id[it[3]] end
  end
  return built
end

function methods.Clone(instance)
  return instance.Archivable and instances.from_trees({instances.to_tree(instance)})[1] or nil
end

return instances
