#pragma once

#include "keyreel/model/bundle.h"
#include "keyreel/v1/asset.pb.h"

namespace keyreel {

// Content as it was fetched by an ID.
struct Asset {
  v1::VersionInfo info;
  Bundle bundle;
  // The server could not be reached, so this came from the cache, and its name and sockets may be out of date.
  bool offline = false;
};

v1::AssetType TypeOf(const v1::Composition& composition);
// A skeleton with its default mesh is taken for a mesh.
v1::AssetType TypeOf(const Bundle& bundle);

}  // namespace keyreel
