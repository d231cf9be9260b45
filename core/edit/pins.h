// Letting pins come to rest.
#pragma once

#include <set>
#include <string>

#include "keyreel/model/bundle.h"

namespace keyreel {

// A clip may be previewed with a pose asset that is made from it, and then each new version of one puts the other
// behind. So this takes back each pin of `moved` whose new version differs from the one in `before` only in which
// version of its preview_pose_asset it pins. Both are complete, and differ only in their pins. Gives the IDs that it
// went back to. `moved` then needs linking.
std::set<std::string> KeepSettledPins(const Bundle& before, Bundle& moved);

}  // namespace keyreel
