-- HttpService:RequestAsync, with Studio's limits. It reaches only `http.port`, on this machine.
local socket = require("socket")
local scheduler = require("scheduler")

local http = {log = {}}

local LOCKED_HEADERS = {["accept-encoding"] = true, connection = true, ["content-length"] = true, host = true,
  ["user-agent"] = true}

local function exchange(options)
  local port, target = options.Url:match("^http://127%.0%.0%.1:(%d+)(/[!-~]*)$")
  local connection = port == http.port and socket.connect("127.0.0.1", port)
  if not connection then error("HttpError: ConnectFail", 0) end
  local lines = {options.Method .. " " .. target .. " HTTP/1.1", "Host: 127.0.0.1:" .. port, "Connection: close",
    "Cache-Control: no-cache", "User-Agent: RobloxStudio/WinInet"}
  -- Studio is reported to give no length for an empty body.
  if #(options.Body or "") > 0 then table.insert(lines, "Content-Length: " .. #options.Body) end
  for name, value in pairs(options.Headers) do table.insert(lines, name .. ": " .. value) end
  connection:send(table.concat(lines, "\r\n") .. "\r\n\r\n" .. (options.Body or ""))
  scheduler.await_reply(connection)
  local whole, _, partial = connection:receive("*a")
  connection:close()
  local code, head, body = (whole or partial):match("^HTTP/1%.1 (%d+)(.-)\r\n\r\n(.*)$")
  if not code then error("HttpError: NetFail", 0) end
  local reply = {StatusCode = tonumber(code), Body = body, Headers = {}}
  for name, value in head:gmatch("\r\n([^:]+): *([^\r]*)") do reply.Headers[name:lower()] = value end
  assert(not reply.Headers["transfer-encoding"], "the fake reads no chunks")
  return reply
end

-- A test may set `http.meddle`, which gets the options and a function that sends them.
function http.request(options)
  local size = #options.Url + #(options.Body or "")
  for name, value in pairs(options.Headers) do
    assert(not LOCKED_HEADERS[name:lower()] and value:find("^[ -~]+$"), 'Header "' .. name .. '" is not allowed!')
    size = size + #name + #value
  end
  assert(options.Method ~= "GET" or not options.Body, "Body should be empty for 'GET' or 'HEAD' method")
  assert(size < 1000000, "Post data too large")
  local entry = {method = options.Method, url = options.Url, size = size, time = scheduler.now(),
    authorization = options.Headers.Authorization}
  table.insert(http.log, entry)
  local earlier = http.log[#http.log - 500]
  assert(not earlier or earlier.time < entry.time - 60, "Number of requests exceeded limit")
  local reply = (http.meddle or exchange)(options, exchange)
  entry.code, entry.retry_after = reply.StatusCode, reply.Headers["retry-after"]
  return reply
end

return http
