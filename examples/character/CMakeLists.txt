# A project of its own. Copy it anywhere, and with Keyreel installed run:
#   cmake -B build && cmake --build build && build/character IDLE GAIT MONTAGE
cmake_minimum_required(VERSION 3.25)
project(Character LANGUAGES CXX)

find_package(Keyreel 1.0 REQUIRED COMPONENTS playback sdk)

add_executable(character character.cc)
target_link_libraries(character PRIVATE Keyreel::playback Keyreel::sdk)
