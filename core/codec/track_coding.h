// The body of a track's blob.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "core/codec/fields.h"
#include "keyreel/model/track.h"

namespace keyreel {

void PutTrack(const Track& track, std::string& out);
absl::StatusOr<TrackPtr> ReadTrack(FieldReader& in);

}  // namespace keyreel
