cmake_minimum_required(VERSION 3.25)
project(Game LANGUAGES CXX)

find_package(Keyreel REQUIRED)

add_executable(game game.cc)
target_link_libraries(game PRIVATE Keyreel::codec Keyreel::playback)
