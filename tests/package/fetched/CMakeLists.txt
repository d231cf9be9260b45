# A project that builds the SDK from its repository, with the packages in deploy/packages-sdk.txt:
#   cmake -B build -G Ninja -DKEYREEL_URL=URL -DKEYREEL_COMMIT=main && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(Fetched LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(Keyreel GIT_REPOSITORY "${KEYREEL_URL}" GIT_TAG "${KEYREEL_COMMIT}")
FetchContent_MakeAvailable(Keyreel)

add_executable(game "${keyreel_SOURCE_DIR}/tests/package/game/game.cc")
target_link_libraries(game PRIVATE Keyreel::codec Keyreel::playback)

# It is there wherever gRPC is.
if(TARGET Keyreel::sdk)
  add_executable(wave "${keyreel_SOURCE_DIR}/examples/wave/wave.cc")
  target_link_libraries(wave PRIVATE Keyreel::edit Keyreel::sdk)
endif()
