// Uploads and downloads, message by message.
#pragma once

#include "server/library/methods.h"

namespace keyreel {

// In plain messages.
absl::Status ReceiveUpload(Library& library, const Caller& caller, Stream& stream);
absl::Status SendContent(Library& library, const Caller& caller, const v1::GetRequest& request, Stream& stream);

// As blobs.
absl::Status ReceivePush(Library& library, const Caller& caller, Stream& stream);
absl::Status SendBlobs(Library& library, const Caller& caller, const v1::PullRequest& request, Stream& stream);

}  // namespace keyreel
