// Moving one label of many, in a way that can be tried first and done twice.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "client/workflow/session.h"

namespace keyreel {

struct LabelChange {
  std::string label;
  bool remove = false;
  // As for Client::SetLabel.
  std::optional<uint32_t> expected;
  bool dry_run = false;
};

// Gives the move, whose two versions are equal if the label was as it should be already.
absl::StatusOr<v1::Label> ChangeLabel(Session& session, const std::string& id, const LabelChange& change);

}  // namespace keyreel
