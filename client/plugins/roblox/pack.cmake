# Writes OUTPUT, a Roblox model of one Script, SCRIPT, that holds each of MODULES as a ModuleScript named after its file.
cmake_minimum_required(VERSION 3.25)

function(open_item class name file)
  file(READ "${file}" source)
  string(REPLACE "&" "&amp;" source "${source}")
  string(REPLACE "<" "&lt;" source "${source}")
  string(REPLACE ">" "&gt;" source "${source}")
  string(MD5 referent "${file}")
  string(APPEND model
    "<Item class=\"${class}\" referent=\"RBX${referent}\">\n<Properties>\n<string name=\"Name\">${name}</string>\n"
    "<ProtectedString name=\"Source\">${source}</ProtectedString>\n</Properties>\n")
  set(model "${model}" PARENT_SCOPE)
endfunction()

set(model "<roblox version=\"4\">\n")
open_item(Script Keyreel "${SCRIPT}")
foreach(module IN LISTS MODULES)
  cmake_path(GET module STEM name)
  open_item(ModuleScript "${name}" "${module}")
  string(APPEND model "</Item>\n")
endforeach()
file(WRITE "${OUTPUT}" "${model}</Item>\n</roblox>\n")
