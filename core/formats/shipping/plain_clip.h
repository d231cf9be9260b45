// An asset as the clip that is shipped.
#pragma once

#include <string>

#include "core/formats/document.h"

namespace keyreel {

// A clip called `name`, with any composition and control rig baked.
absl::StatusOr<Bundle> AsPlainClip(Bundle bundle, const std::string& name, Warnings& warnings);

}  // namespace keyreel
