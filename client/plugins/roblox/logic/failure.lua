-- Errors for the user, raised as {message, code}. The code is an HTTP status, UNREACHABLE or nil.
local Failure = {UNREACHABLE = 0}

function Failure.raise(message, code)
  error({message = message, code = code})
end

-- Gives the result of `action`; or nil and its failure, which any other error becomes too.
function Failure.catch(action, ...)
  local ok, result = pcall(action, ...)
  if ok then return result end
  return nil, type(result) == "table" and result or {message = tostring(result)}
end

return Failure
