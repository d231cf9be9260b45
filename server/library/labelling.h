// Labels. LookUpVersion resolves them.
#pragma once

#include "keyreel/v1/review_service.pb.h"
#include "server/library/visit.h"
#include "server/store/catalog.h"
#include "server/store/labels.h"

namespace keyreel {

absl::StatusOr<v1::SetLabelResponse> SetLabel(const Visit& visit, const v1::SetLabelRequest& request);
absl::StatusOr<v1::RemoveLabelResponse> RemoveLabel(const Visit& visit, const v1::RemoveLabelRequest& request);
absl::StatusOr<v1::ListLabelsResponse> ListLabels(const Visit& visit, const v1::ListLabelsRequest& request);
absl::StatusOr<v1::ListLabelMovesResponse> ListLabelMovePage(const Visit& visit,
                                                             const v1::ListLabelMovesRequest& request);

absl::Status ValidateLabelName(absl::string_view label);
absl::Status RequireRoomForLabel(const Visit& visit, const AssetRow& asset);

v1::Label LabelOf(const LabelRow& row);

}  // namespace keyreel
