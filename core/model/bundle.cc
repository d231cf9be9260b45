#include "keyreel/model/bundle.h"

#include "core/platform/status.h"

namespace keyreel {

absl::Status Validate(const Bundle& bundle) {
  KEYREEL_RETURN_IF_ERROR(Validate(bundle.skeleton));
  if (bundle.mesh) KEYREEL_RETURN_IF_ERROR(Validate(*bundle.mesh, bundle.skeleton));
  return bundle.clip ? Validate(*bundle.clip, bundle.skeleton) : absl::OkStatus();
}

}  // namespace keyreel
