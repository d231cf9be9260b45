// Long polls, which are watches that end at their first news.
#pragma once

#include "server/http/routes.h"

namespace keyreel::http {

absl::Status PollChanges(const Call& call, Route::Reply reply);
absl::Status PollLive(const Call& call, Route::Reply reply);

}  // namespace keyreel::http
