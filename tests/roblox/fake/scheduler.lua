-- Studio's threads, on a clock that skips ahead while every thread is asleep.
local socket = require("socket")

local scheduler = {skips = true}

local PATIENCE_SECONDS = 60
local skipped, sleepers, readers = 0, {}, {}

function scheduler.now()
  return socket.gettime() + skipped
end

-- A thread waits by yielding a function, which is given the means to wake it.
function scheduler.spawn(action, ...)
  local thread = coroutine.create(action)
  local function wake(...)
    local ok, arrange = coroutine.resume(thread, ...)
    if not ok then error(debug.traceback(thread, type(arrange) == "table" and arrange.message or arrange), 0) end
    if coroutine.status(thread) == "suspended" then arrange(wake) end
  end
  wake(...)
end

function scheduler.sleep(seconds)
  coroutine.yield(function(wake) table.insert(sleepers, {time = scheduler.now() + seconds, wake = wake}) end)
end

function scheduler.await_reply(connection)
  coroutine.yield(function(wake) readers[connection] = wake end)
end

-- Luau's pcall lets a thread yield, and Lua 5.1's does not.
function scheduler.pcall(action, ...)
  local inner = coroutine.create(function(...) return action(...) end)
  local function relay(ok, ...)
    if not ok or coroutine.status(inner) == "dead" then return ok, ... end
    return relay(coroutine.resume(inner, coroutine.yield(...)))
  end
  return relay(coroutine.resume(inner, ...))
end

function scheduler.idle()
  return #sleepers == 0 and next(readers) == nil
end

function scheduler.run_until(condition)
  local deadline = socket.gettime() + PATIENCE_SECONDS
  while not condition() do
    assert(not scheduler.idle(), "every thread has ended")
    assert(socket.gettime() < deadline, "it did not happen in time")
    table.sort(sleepers, function(a, b) return a.time < b.time end)
    local first = sleepers[1]
    if first and scheduler.skips and next(readers) == nil then
      skipped = skipped + math.max(0, first.time - scheduler.now()) + 1e-6
    end
    if first and first.time <= scheduler.now() then
      table.remove(sleepers, 1).wake()
    else
      local connections = {}
      for connection in pairs(readers) do table.insert(connections, connection) end
      local ready = socket.select(connections, nil, 0.02)[1]
      if ready then
        local wake = readers[ready]
        readers[ready] = nil
        wake()
      end
    end
  end
end

return scheduler
