-- Plays a sequence on a rig. While editing, an Animator leaves parts where it last put them, and a place that is saved
-- meanwhile would keep that pose. So the rig is hidden, and a stand-in that is never saved plays where it stands.
local KeyframeSequenceProvider = game:GetService("KeyframeSequenceProvider")
local RunService = game:GetService("RunService")

local Failure = require(script.Parent.failure)
local Rigs = require(script.Parent.rigs)

local Stage = {}
Stage.__index = Stage

function Stage.new(rig)
  if not RunService:IsEdit() then Failure.raise("previews play only while editing. Stop the playtest first.") end
  local model = Rigs.copy(rig)
  local controller = Rigs.controller(model) or Instance.new("AnimationController")
  controller.Parent = controller.Parent or model
  local animator = controller:FindFirstChildOfClass("Animator") or Instance.new("Animator")
  animator.Parent = controller
  return setmetatable({rig = rig, model = model, hidden = {}, seconds = 0}, Stage)
end

local function clear(self)
  if not self.stand_in then return end
  self.stepping:Disconnect()
  self.stand_in:Destroy()
  self.stand_in = nil
end

-- Loops `sequence` from the time that the last one had reached, on a new stand-in, so that no joint keeps an old pose.
function Stage:play(sequence)
  local animation = Instance.new("Animation")
  animation.AnimationId = KeyframeSequenceProvider:RegisterKeyframeSequence(sequence)
  local stand_in = self.model:Clone()
  stand_in.Archivable = false
  -- An Animator loads only inside Workspace, and Team Create does not share what the camera holds.
  stand_in.Parent = workspace.CurrentCamera
  local animator = Rigs.controller(stand_in):FindFirstChildOfClass("Animator")
  local track, failure = Failure.catch(animator.LoadAnimation, animator, animation)
  if failure then
    stand_in:Destroy()
    error(failure)
  end
  track.Looped = true
  track:Play(0)

  clear(self)
  local placed = false
  self.stand_in = stand_in
  self.stepping = RunService.Heartbeat:Connect(function(seconds)
    -- The length is 0 until the track has loaded.
    if not placed and track.Length > 0 then
      track.TimePosition = self.seconds % track.Length
      placed = true
    end
    animator:StepAnimations(seconds)
    if placed then self.seconds = track.TimePosition end
  end)
  for _, part in ipairs(self.rig:GetDescendants()) do
    if part:IsA("BasePart") or part:IsA("Decal") then
      self.hidden[part] = self.hidden[part] or part.LocalTransparencyModifier
      part.LocalTransparencyModifier = 1
    end
  end
end

function Stage:close()
  clear(self)
  for part, before in pairs(self.hidden) do part.LocalTransparencyModifier = before end
  self.hidden = {}
end

return Stage
