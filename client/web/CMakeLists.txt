# The review page: this folder's files as they are, and three.js from its package.

# The last release that has minified builds. tests/web/package.json has the types that go with it.
set(three_version 0.185.1)
string(CONCAT three_sha512 e5aa231425cac278c1459bd49eddd615f11cbd426090de4b9628d114df7984cc
                           bc595906e08d1035c244f8eb96bee2746ce752b6b6df5e7d2991debf43288096)
set(KEYREEL_THREE_DIR "" CACHE PATH "An unpacked copy of three@${three_version}, for a build without npm or a network")

set(addons controls/OrbitControls.js loaders/GLTFLoader.js utils/BufferGeometryUtils.js utils/SkeletonUtils.js)
set(three_files LICENSE.txt three.core.min.js three.module.min.js ${addons})
set(three "${CMAKE_CURRENT_BINARY_DIR}/three")
list(TRANSFORM three_files PREPEND "${three}/" OUTPUT_VARIABLE fetched)
add_custom_command(OUTPUT ${fetched}
  COMMAND "${CMAKE_COMMAND}" "-DVERSION=${three_version}" "-DSHA512=${three_sha512}" "-DADDONS=${addons}"
          "-DPACKAGE=${KEYREEL_THREE_DIR}" "-DOUTPUT=${three}" -P "${CMAKE_CURRENT_SOURCE_DIR}/fetch_three.cmake"
  DEPENDS fetch_three.cmake
  COMMENT "Fetching three.js ${three_version}"
  VERBATIM)
add_custom_target(keyreel_web DEPENDS ${fetched})
foreach(file ${three_files})
  keyreel_serve("three/${file}" "${three}/${file}" TARGET keyreel_web)
endforeach()

file(GLOB_RECURSE page CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.html *.css *.js *.svg)
foreach(file ${page})
  keyreel_serve("${file}" "${file}")
endforeach()
