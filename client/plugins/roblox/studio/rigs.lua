-- Finds and copies rigs.
local Failure = require(script.Parent.failure)

local Rigs = {}

local JOINTS = {"Motor6D", "Bone", "AnimationConstraint"}
local SKELETAL = {"BasePart", "JointInstance", "Attachment", "Constraint", "WeldConstraint"}

local function is_any(instance, classes)
  for _, class in ipairs(classes) do
    if instance:IsA(class) then return true end
  end
  return false
end

local function has_joints(model)
  for _, class in ipairs(JOINTS) do
    if model:FindFirstChildWhichIsA(class, true) then return true end
  end
  return false
end

function Rigs.controller(model)
  return model:FindFirstChildOfClass("Humanoid") or model:FindFirstChildOfClass("AnimationController")
end

-- The rig that `instance` is or is in. A limb or a tool may be a Model with joints too, so a controller decides.
local function around(instance)
  local jointed
  while instance do
    -- Workspace is a Model as well, by IsA.
    if instance.ClassName == "Model" and has_joints(instance) then
      if Rigs.controller(instance) then return instance end
      jointed = jointed or instance
    end
    instance = instance.Parent
  end
  return jointed
end

-- Where the Animation Editor keeps a rig's clips: in its AnimSaves, or wherever that points. Nil if there is none yet.
function Rigs.saves(rig)
  local saves = rig:FindFirstChild("AnimSaves")
  if saves and saves:IsA("ObjectValue") and saves.Value and saves.Value.Parent then return saves.Value end
  return saves
end

-- As `around`, but a clip may also be kept for a rig elsewhere.
function Rigs.of(instance)
  local rig, holder = around(instance), instance.Parent
  if rig or not holder or not instance:IsA("AnimationClip") then return rig end
  rig = holder:IsA("ObjectValue") and around(holder.Value)
  if rig then return rig end
  for _, other in ipairs(workspace:GetDescendants()) do
    if other.Name == "AnimSaves" and other:IsA("ObjectValue") and other.Value == holder then return around(other) end
  end
  return nil
end

-- Gives a copy with no clips or scripts, and how many of those it had.
function Rigs.copy(original)
  local copy, removed = original:Clone(), 0
  if not copy then Failure.raise(original.Name .. " cannot be copied. Turn its Archivable property on.") end
  for _, instance in ipairs(copy:GetDescendants()) do
    if instance:IsA("LuaSourceContainer") or instance:IsA("AnimationClip") then
      instance:Destroy()
      removed = removed + 1
    end
  end
  return copy, removed
end

local function keep_skeleton(parent)
  for _, child in ipairs(parent:GetChildren()) do
    keep_skeleton(child)
    if #child:GetChildren() == 0 and not is_any(child, SKELETAL) then child:Destroy() end
  end
end

-- Gives a copy of just the parts and joints, which is all that Keyreel reads.
function Rigs.skeleton(rig)
  local copy = Rigs.copy(rig)
  keep_skeleton(copy)
  return copy
end

return Rigs
