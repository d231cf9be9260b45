// Files and plain messages, on their way into the library.
#pragma once

#include "keyreel/v1/gateway.pb.h"
#include "server/http/routes.h"

namespace keyreel::http {

absl::StatusOr<v1::StoredFile> UploadFile(const Call& call, const v1::UploadFileRequest& request);
// Gives the error that UploadFile would for its name or the caller's role.
absl::Status VetUploadFile(const Call& call);
absl::StatusOr<v1::StoredFile> RegisterFile(const Call& call, const v1::RegisterFileRequest& request);
absl::StatusOr<v1::StoredFile> SetLiveFile(const Call& call, const v1::RegisterFileRequest& request);

absl::StatusOr<v1::UploadResponse> UploadData(const Call& call, const v1::PartsRequest& request);

}  // namespace keyreel::http
