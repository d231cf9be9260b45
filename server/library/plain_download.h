#pragma once

#include "absl/functional/function_ref.h"
#include "server/library/library.h"

namespace keyreel {

// Gives content in plain messages. Unless Keyframes are asked for, it holds one decoded blob at a time.
absl::Status PlainDownload(Library& library, const Caller& caller, const v1::GetRequest& request,
                           absl::FunctionRef<absl::Status(const v1::GetResponse&)> send);

}  // namespace keyreel
