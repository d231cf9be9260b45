# Puts the files of three.js that the page uses into OUTPUT. Run by client/web/CMakeLists.txt, with VERSION, SHA512,
# ADDONS (paths under examples/jsm) and, for a copy that is already unpacked, PACKAGE.
cmake_minimum_required(VERSION 3.25)

set(offline "To build without it, unpack three@${VERSION} and configure with -DKEYREEL_THREE_DIR=FOLDER.")

if(NOT PACKAGE)
  set(archive "${OUTPUT}/three-${VERSION}.tgz")
  if(NOT EXISTS "${archive}")
    find_program(npm NAMES npm.cmd npm)
    if(NOT npm)
      message(FATAL_ERROR "The review page needs npm, to fetch three.js. On Debian, install npm. ${offline}")
    endif()
    file(MAKE_DIRECTORY "${OUTPUT}")
    execute_process(COMMAND "${npm}" pack "three@${VERSION}" --prefer-offline --ignore-scripts --loglevel=error
      WORKING_DIRECTORY "${OUTPUT}" RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "npm could not fetch three@${VERSION}:\n${errors}\n${offline}")
    endif()
  endif()
  file(SHA512 "${archive}" found)
  if(NOT found STREQUAL SHA512)
    file(REMOVE "${archive}")
    message(FATAL_ERROR "three@${VERSION} is not the package that was pinned: its SHA-512 is ${found}. "
      "Check npm's registry setting, and build again.")
  endif()
  list(TRANSFORM ADDONS PREPEND package/examples/jsm/ OUTPUT_VARIABLE members)
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${OUTPUT}" PATTERNS ${members} package/package.json
    package/LICENSE package/build/three.core.min.js package/build/three.module.min.js)
  set(PACKAGE "${OUTPUT}/package")
endif()

set(found "no package")
if(EXISTS "${PACKAGE}/package.json")
  file(READ "${PACKAGE}/package.json" manifest)
  string(JSON found GET "${manifest}" version)
endif()
if(NOT found STREQUAL VERSION)
  message(FATAL_ERROR "${PACKAGE} has ${found}, but the review page needs three@${VERSION}. Correct KEYREEL_THREE_DIR.")
endif()

file(MAKE_DIRECTORY "${OUTPUT}")
file(COPY_FILE "${PACKAGE}/LICENSE" "${OUTPUT}/LICENSE.txt")
foreach(name three.core.min.js three.module.min.js)
  file(COPY_FILE "${PACKAGE}/build/${name}" "${OUTPUT}/${name}")
endforeach()
# A bare name needs an import map, which is an inline script, and the page's security policy allows none.
foreach(addon ${ADDONS})
  file(READ "${PACKAGE}/examples/jsm/${addon}" text)
  string(REPLACE "from 'three';" "from '../three.module.min.js';" text "${text}")
  file(WRITE "${OUTPUT}/${addon}" "${text}")
endforeach()
