#include "server/library/project_settings.h"

#include <algorithm>

#include "core/cook/cook_bundle.h"
#include "core/model/folder_options.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/journal.h"
#include "server/store/projects.h"

namespace keyreel {

absl::StatusOr<v1::GetProjectResponse> ReadProject(const Visit& visit, const v1::GetProjectRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const int64_t project, RequireProject(visit, request.name(), v1::ROLE_READER));
  v1::GetProjectResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_project(), GetProjectSettings(visit.transaction, project));
  response.mutable_project()->set_name(request.name());
  return response;
}

absl::StatusOr<v1::UpdateProjectResponse> WriteProject(const Visit& visit, const v1::UpdateProjectRequest& request) {
  const v1::Project& wanted = request.project();
  KEYREEL_RETURN_IF_ERROR(Validate(wanted.settings()));
  KEYREEL_RETURN_IF_ERROR(ValidateFolders(wanted.settings()));
  KEYREEL_ASSIGN_OR_RETURN(const int64_t project, RequireProject(visit, wanted.name(), v1::ROLE_ADMIN));
  KEYREEL_ASSIGN_OR_RETURN(const v1::Project now, GetProjectSettings(visit.transaction, project));
  v1::UpdateProjectResponse response;
  v1::Project& result = *response.mutable_project() = wanted;
  result.set_revision(now.revision());
  if (now.settings().SerializeAsString() == wanted.settings().SerializeAsString()) return response;
  if (now.revision() != wanted.revision()) {
    return absl::AbortedError(absl::StrCat("the settings of ", wanted.name(), " are at revision ", now.revision(),
                                           ", but your change started from ", wanted.revision(), ". Make it again."));
  }
  result.set_revision(now.revision() + 1);
  KEYREEL_RETURN_IF_ERROR(SetProjectSettings(visit.transaction, project, result));
  KEYREEL_RETURN_IF_ERROR(RecordWide(visit, v1::ACTION_PROJECT_CHANGED, project, wanted.name(), ""));
  visit.traces.any_asset = true;
  return response;
}

absl::Status WarnOfUnknownNames(const Visit& visit, int64_t project, const v1::ClipSettings& settings, Pin skeleton,
                                v1::Receipt& receipt) {
  KEYREEL_ASSIGN_OR_RETURN(const v1::Project stored, GetProjectSettings(visit.transaction, project));
  absl::Status unknown = PlanCook({.settings = settings}, stored.settings(), "default").status();
  for (const auto* values : {&settings.platform_target_frame_rate(), &settings.variable_frame_stripping_settings()}) {
    for (const v1::NamedNumber& value : *values) {
      if (unknown.ok()) unknown = FindPlatform(stored.settings(), value.name()).status();
    }
  }
  if (!unknown.ok()) receipt.add_warnings(std::string(unknown.message()));
  if (settings.retarget_source().empty() || receipt.new_skeleton()) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow head, GetVersion(visit.transaction, {skeleton.asset, 0}));
  KEYREEL_ASSIGN_OR_RETURN(const Skeleton newest, GetSkeleton(visit.transaction, head.pin()));
  const auto& poses = newest.settings.retarget_poses();
  if (std::none_of(poses.begin(), poses.end(),
                   [&](const auto& it) { return it.name() == settings.retarget_source(); })) {
    receipt.add_warnings(absl::StrCat("retarget_source has no effect, as ", head.asset.name,
                                      " has no retarget pose named ", Quoted(settings.retarget_source()),
                                      ". Add it there."));
  }
  return absl::OkStatus();
}

}  // namespace keyreel
