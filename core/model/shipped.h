#pragma once

#include "keyreel/v1/asset.pb.h"

namespace keyreel {

// Whether a folder's assets of this type go into its character's file. The rest have no motion, or none without a
// game's inputs.
inline bool IsShipped(v1::AssetType type) {
  return type == v1::ASSET_TYPE_CLIP || type == v1::ASSET_TYPE_COMPOSITE || type == v1::ASSET_TYPE_MONTAGE ||
         type == v1::ASSET_TYPE_CHILD_MONTAGE;
}

}  // namespace keyreel
