file(GLOB sources CONFIGURE_DEPENDS *.cc)
keyreel_library(workflow SOURCES ${sources} PUBLIC keyreel_sdk keyreel_cook keyreel_formats PRIVATE keyreel_shipping)
