-- Saves one sequence: decides where it goes, and settles a conflict with the user.
local Failure = require(script.Parent.failure)
local Link = require(script.Parent.link)
local Url = require(script.Parent.url)

local Saving = {}

-- Gives nil if there is no such thing.
local function find(gateway, id)
  local info, failure = Failure.catch(gateway.describe, gateway, id)
  if failure and failure.code ~= 404 then error(failure) end
  return info
end

local function new_name(job, clip)
  local folder = Url.trim(job.folder):gsub("/+$", "")
  if folder == "" then Failure.raise("it is not in Keyreel yet. Give it a Folder, such as hero/moves.") end
  return folder .. "/" .. Url.trim(clip.name):gsub("[/@\\%c]", "_")
end

-- Gives the info of the version that the link is to, if this store has it.
local function find_base(gateway, link)
  local base, failure = Failure.catch(find, gateway, link.id)
  -- In another store, that number may be of a project in which the user has no role.
  if failure and failure.code ~= 403 then error(failure) end
  return base and base.store == link.store and base.digest == link.digest and base or nil
end

-- Gives the name to save under, and the info of the version that the save follows, if any. Gives nothing if the user
-- declines.
local function choose_target(job, clip)
  if clip.link then
    local base = find_base(job.gateway, clip.link)
    if base then return base.name, base end
    local answer = job.ask(clip.name .. " started from " .. clip.link.id .. ", which is another store's, was " ..
      "deleted, or is closed to you. Save it under Folder instead?", {"Save there"})
    if not answer then return nil end
  end
  local name = new_name(job, clip)
  local newest = find(job.gateway, name)
  if newest and not job.ask(newest.name .. " is already at version " .. newest.version .. ", by " ..
    newest.provenance.author .. ", and " .. clip.name .. " did not start from it. Replace it with a new version?",
    {"Replace"}) then
    return nil
  end
  return name, newest
end

-- Adds to `options` what the user chooses to do about a refused upload. Gives false if they decline. The server's
-- messages are cut short of their advice, which is about the command line's flags.
local function settle(job, failure, options)
  if failure.code ~= 409 or options.ours or options.theirs then error(failure) end
  local stale = not options.merge and failure.message:match("^(.* but your edit started from version %d+%.)")
  local overlap = options.merge and failure.message:match("^(.* Nothing was stored%.)")
  if stale then
    options.merge = true
    return job.ask(stale .. " Merge the two?", {"Merge"}) ~= nil
  end
  if not overlap then error(failure) end
  local answer
  if failure.message:find("--theirs", #overlap, true) then
    answer = job.ask(overlap .. " Whose edits should stay where they overlap?", {"Keep mine", "Keep theirs"})
  else
    answer = job.ask(overlap .. " Replace it with yours, dropping the other edits?", {"Replace"})
  end
  options[answer == "Keep theirs" and "theirs" or "ours"] = "all"
  return answer ~= nil
end

-- A sequence without markers keeps the asset's events, which whoever has just deleted the last one needs to hear.
local function inheritance(receipt)
  local kept = {}
  for _, what in ipairs(receipt.inherited) do
    if what ~= "mesh" then table.insert(kept, what) end
  end
  return #kept == 0 and "" or " It keeps what the asset had and the sequence lacks: " .. table.concat(kept, ", ") .. "."
end

-- `job` has the gateway, the folder and message that were typed, and ask(question, choices), which gives a choice or
-- nil. `clip` is as place.selected_clips gives it. Gives a line for the user, and warnings.
function Saving.save(job, clip)
  local name, base = choose_target(job, clip)
  if not name then return clip.name .. " was not saved.", {} end
  local clip_name = clip.link and clip.link.clip or clip.name
  local options = {name = name, message = job.message, filename = name:match("[^/]*$") .. ".rbxm"}
  if base then
    options.name, options.base, options.store = base.id:match("^[^@]*"), base.id, base.store
  end
  if base and clip.link and base.digest == clip.link.digest then
    -- Poses are changes from a rest pose, which must be the one that they were fetched with.
    options.rig = not clip.has_rig and base.id or nil
    options.replace = clip.link.baked or nil
  end
  if options.replace and not job.ask(name .. " has key layers, which are baked into " .. clip.name .. " and would " ..
    "play twice. Save the sequence alone, dropping the layers and any settings that Roblox lacks?", {"Save alone"}) then
    return clip.name .. " was not saved.", {}
  end

  local receipt, warnings
  while not receipt do
    local _, failure = Failure.catch(function()
      receipt, warnings = job.gateway:upload(clip.serialize(clip_name), options)
    end)
    if failure and not settle(job, failure, options) then return clip.name .. " was not saved.", {} end
  end

  local info = receipt.info
  local version = info.name .. "@" .. info.version .. " (" .. info.id .. ")"
  if not options.merge then
    clip.remember(Link.to(info, clip.name, clip_name))
    return clip.name .. (receipt.outcome == "OUTCOME_UNCHANGED" and " is unchanged from " or " was saved as ") ..
      version .. "." .. inheritance(receipt), warnings
  end
  -- The link moves on only with the merged keys. Otherwise the next save would undo the other edits.
  local _, failure = Failure.catch(function()
    local bytes, dropped = job.gateway:download(info)
    for _, warning in ipairs(dropped) do table.insert(warnings, warning) end
    clip.replace(bytes, Link.to(info, clip.name, clip_name, dropped), warnings)
  end)
  if failure then
    table.insert(warnings, "the sequence here lacks the other edits, so insert " .. info.id .. " to go on from the " ..
      "merge. " .. failure.message)
  end
  return clip.name .. " was merged as " .. version .. ". If the Animation Editor has it, load it again.", warnings
end

return Saving
