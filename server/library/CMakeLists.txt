keyreel_library(library
  SOURCES check.cc inheritance.cc library.cc listing.cc live_feed.cc lookup.cc placement.cc plain_download.cc
          plain_upload.cc publish.cc rename.cc resolve.cc revert.cc spool.cc temporary.cc version_writer.cc
  PUBLIC keyreel_store keyreel_edit keyreel_codec)
