// A project's presets and platforms.
#pragma once

#include "keyreel/v1/asset_service.pb.h"
#include "server/library/lookup.h"

namespace keyreel {

absl::StatusOr<v1::GetProjectResponse> ReadProject(const Visit& visit, const v1::GetProjectRequest& request);
absl::StatusOr<v1::UpdateProjectResponse> WriteProject(const Visit& visit, const v1::UpdateProjectRequest& request);

// Warns of each preset, platform or retarget pose that a clip's settings name and that its project, or the newest
// version of its skeleton, lacks. They may be added later, so none is an error.
absl::Status WarnOfUnknownNames(const Visit& visit, int64_t project, const v1::ClipSettings& settings, Pin skeleton,
                                v1::Receipt& receipt);

}  // namespace keyreel
