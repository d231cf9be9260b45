file(GLOB sources CONFIGURE_DEPENDS *.cc)
keyreel_library(library SOURCES ${sources} PUBLIC keyreel_store keyreel_cook keyreel_edit keyreel_codec)
