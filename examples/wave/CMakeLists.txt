# A project of its own. Copy it anywhere, and with Keyreel installed run:
#   cmake -B build && cmake --build build && build/wave
cmake_minimum_required(VERSION 3.25)
project(Wave LANGUAGES CXX)

find_package(Keyreel 1.0 REQUIRED COMPONENTS edit sdk)

add_executable(wave wave.cc)
target_link_libraries(wave PRIVATE Keyreel::edit Keyreel::sdk)
