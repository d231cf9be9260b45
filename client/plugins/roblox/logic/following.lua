-- Keeps a preview up with a live ID.
local Failure = require(script.Parent.failure)

local Following = {}

-- A round takes two requests, so the busiest ID leaves half of the Pacer's allowance for saving.
local ROUND_SECONDS = 1
local RECONNECT_SECONDS = 5

local function may_pass(failure)
  return failure.code == Failure.UNREACHABLE or failure.code == 408 or failure.code == 429 or (failure.code or 0) >= 500
end

-- Follows on from `info`. `viewer` has wanted(), show(info), which fetches and plays, and trouble(message), which gets
-- nil when the trouble is over. Returns why it ended, or nil once it is no longer wanted.
function Following.follow(gateway, clock, info, viewer)
  local unreachable = false
  while viewer.wanted() do
    local started = clock.now()
    local _, failure = Failure.catch(function()
      local newest = unreachable and gateway:describe(info.id) or gateway:watch(info)
      if not viewer.wanted() then return end
      if unreachable then viewer.trouble(nil) end
      if newest.version == info.version and newest.digest == info.digest then return end
      local _, unshown = Failure.catch(viewer.show, newest)
      if unshown and (may_pass(unshown) or unshown.code == 404) then error(unshown) end
      -- The owner's next change may well be playable.
      if unshown and viewer.wanted() then viewer.trouble(unshown.message) end
      info = newest
    end)
    if not viewer.wanted() then return nil end
    if failure and failure.code == 404 then return info.id .. " has expired." end
    if failure and not may_pass(failure) then return failure.message end
    unreachable = failure ~= nil
    if failure then viewer.trouble(failure.message) end
    local rest = failure and RECONNECT_SECONDS or started + ROUND_SECONDS - clock.now()
    if rest > 0 then clock.sleep(rest) end
  end
  return nil
end

return Following
