// Uploading over an asset replaces only what the upload carries.
#pragma once

#include "keyreel/model/skeleton.h"
#include "keyreel/v1/asset.pb.h"
#include "keyreel/v1/manifest.pb.h"

namespace keyreel {

// Gives `clip`, which is on `skeleton`, the name, settings, events, curves, key layers and attributes of `previous`
// that it says nothing about and that `request` does not remove, and lists them in `receipt`. `previous_options`
// imported `previous`.
void Inherit(const v1::ClipManifest& previous, const v1::ImportOptions& previous_options, const Skeleton& skeleton,
             const v1::Publish& request, v1::ClipManifest& clip, v1::Receipt& receipt);

// Gives `skeleton` the sockets, and each list of settings, of `previous` if it has none, as far as it has their joints.
void Inherit(const Skeleton& previous, Skeleton& skeleton, v1::Receipt& receipt);

}  // namespace keyreel
