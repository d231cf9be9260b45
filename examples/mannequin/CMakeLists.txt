keyreel_library(mannequin SOURCES body.cc rig.cc sculpt.cc walk.cc PUBLIC Keyreel::edit)
keyreel_program(keyreel-mannequin COMPONENT tools SOURCES main.cc PRIVATE keyreel_mannequin Keyreel::codec)
