# Each NAME_fuzzer.cc here is a libFuzzer program.
file(GLOB sources CONFIGURE_DEPENDS "*_fuzzer.cc")
foreach(source ${sources})
  cmake_path(GET source STEM name)
  keyreel_program(${name} SOURCES ${source} PRIVATE keyreel_formats keyreel_codec keyreel_playback)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
