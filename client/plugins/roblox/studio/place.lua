-- Moves sequences between the open place and .rbxm bytes.
local ChangeHistoryService = game:GetService("ChangeHistoryService")
local Selection = game:GetService("Selection")
local SerializationService = game:GetService("SerializationService")
local ServerStorage = game:GetService("ServerStorage")

local Failure = require(script.Parent.failure)
local Link = require(script.Parent.link)
local Rigs = require(script.Parent.rigs)

local Place = {}

local ATTRIBUTE = "Keyreel"

local function undoably(name, change)
  local recording = ChangeHistoryService:TryBeginRecording(name)
  local _, failure = Failure.catch(change)
  if recording then
    local operations = Enum.FinishRecordingOperation
    ChangeHistoryService:FinishRecording(recording, failure and operations.Cancel or operations.Commit)
  end
  if failure then error(failure) end
end

local function count_named(parent, name)
  local count = 0
  for _, child in ipairs(parent:GetChildren()) do count = count + (child.Name == name and 1 or 0) end
  return count
end

-- The parent has a copy, since an editor may save a clip by putting a new instance of that name in its place.
local function write_link(sequence, link)
  sequence:SetAttribute(ATTRIBUTE, Link.write(link))
  if sequence.Parent then sequence.Parent:SetAttribute(Link.attribute_for(sequence.Name), Link.write(link)) end
end

local function read_link(sequence)
  local name, parent = sequence.Name, sequence.Parent
  local own = sequence:GetAttribute(ATTRIBUTE)
  if own or not parent or count_named(parent, name) > 1 then return Link.read(own, name) end
  return Link.read(parent:GetAttribute(Link.attribute_for(name)), name)
end

-- Gives the KeyframeSequence in `bytes`, outside the place. A stored clip keeps whatever instances were in it, and
-- nobody's script may enter a game that way.
function Place.load(bytes, warnings)
  local sequence = SerializationService:DeserializeInstancesAsync(buffer.fromstring(bytes))[1]
  if not sequence or not sequence:IsA("KeyframeSequence") then
    Failure.raise("Studio found no KeyframeSequence in the server's file.")
  end
  local copy, removed = Rigs.copy(sequence)
  if removed > 0 then table.insert(warnings, "it had scripts or other clips inside it, which were left out.") end
  return copy
end

local function describe_clip(sequence, rig)
  local clip = {name = sequence.Name, link = read_link(sequence), has_rig = rig ~= nil}
  local function require_present()
    if not sequence.Parent then Failure.raise("it was deleted or saved again meanwhile. Select it once more.") end
  end
  function clip.serialize(name)
    require_present()
    if #sequence:GetChildren() == 0 then Failure.raise("it has no Keyframes. Animate it first.") end
    local copy = Rigs.copy(sequence)
    copy.Name = name
    -- The link is no part of the clip: it would make every save a change.
    copy:SetAttribute(ATTRIBUTE, nil)
    local model = rig and Rigs.skeleton(rig)
    copy.Parent = model
    return buffer.tostring(SerializationService:SerializeInstancesAsync({model or copy}))
  end
  function clip.remember(link)
    undoably("Save to Keyreel", function() write_link(sequence, link) end)
  end
  function clip.replace(bytes, link, warnings)
    local merged = Place.load(bytes, warnings)
    require_present()
    link.clip, merged.Name = merged.Name, clip.name
    undoably("Merge from Keyreel", function()
      merged.Parent = sequence.Parent
      -- Destroying it could not be undone.
      sequence.Parent = nil
      write_link(merged, link)
    end)
    Selection:Set({merged})
  end
  return clip
end

-- The rig that is selected, by itself or by a part. Failing that, if `or_of_clip`, that of a selected clip.
local function chosen_rig(or_of_clip)
  local chosen, of_clip
  for _, instance in ipairs(Selection:Get()) do
    if not instance:IsA("AnimationClip") then
      local rig = Rigs.of(instance)
      if rig and chosen and rig ~= chosen then Failure.raise("several rigs are selected. Select one.") end
      chosen = rig or chosen
    elseif or_of_clip then
      of_clip = of_clip or Rigs.of(instance)
    end
  end
  return chosen or of_clip
end

function Place.selected_rig()
  return chosen_rig(true)
end

-- Gives each selected clip as {name, link, has_rig, serialize(name), remember(link), replace(bytes, link, warnings)}.
function Place.selected_clips()
  local rig, clips = chosen_rig(false), {}
  for _, instance in ipairs(Selection:Get()) do
    if instance:IsA("AnimationClip") then table.insert(clips, describe_clip(instance, rig or Rigs.of(instance))) end
  end
  if #clips == 0 then
    Failure.raise("select the KeyframeSequences to save, in the Explorer. The Animation Editor keeps them in " ..
      "ServerStorage.RBX_ANIMSAVES.")
  end
  return clips
end

local function add(class, name, parent)
  local instance = Instance.new(class)
  instance.Name, instance.Parent = name, parent
  return instance
end

-- Puts `sequence` with the clips of `rig`, or else in ServerStorage, under a name of its own. `link_for` takes that
-- name and the clip's, and gives the link. Gives where it went.
function Place.insert(sequence, rig, link_for)
  undoably("Insert from Keyreel", function()
    local parent = rig and (Rigs.saves(rig) or add("Model", "AnimSaves", rig)) or
      ServerStorage:FindFirstChild("Keyreel") or add("Folder", "Keyreel", ServerStorage)
    local clip, number = sequence.Name, 1
    while parent:FindFirstChild(sequence.Name) do
      number = number + 1
      -- Studio cuts names at 100 characters.
      sequence.Name = (#clip > 90 and clip:sub(1, 90):gsub("[\128-\255]+$", "") or clip) .. " (" .. number .. ")"
    end
    sequence.Parent = parent
    write_link(sequence, link_for(sequence.Name, clip))
  end)
  Selection:Set({sequence})
  return sequence:GetFullName()
end

return Place
