-- Spaces requests out. One Pacer serves all of the plugin's threads.
local Pacer = {}
Pacer.__index = Pacer

-- Studio allows 500 a minute, and other plugins need some.
local MOST_REQUESTS = 240
local WINDOW_SECONDS = 60

-- `clock` has now() and sleep(seconds).
function Pacer.new(clock)
  return setmetatable({clock = clock, sent = {}, oldest = 1, held_until = -math.huge}, Pacer)
end

-- Lets nothing through for `seconds` from now.
function Pacer:hold(seconds)
  self.held_until = math.max(self.held_until, self.clock.now() + seconds)
end

-- Waits until a request may be sent, and counts it.
function Pacer:take()
  while true do
    local free = math.max(self.held_until, (self.sent[self.oldest] or -math.huge) + WINDOW_SECONDS)
    local now = self.clock.now()
    if free <= now then
      self.sent[self.oldest] = now
      self.oldest = self.oldest % MOST_REQUESTS + 1
      return
    end
    -- Another thread may take the place meanwhile, so it looks again.
    self.clock.sleep(free - now)
  end
end

return Pacer
