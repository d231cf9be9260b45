// The two calls of Roblox's Open Cloud Assets API that publishing an animation takes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/roblox/http.h"

namespace keyreel::roblox {

// Who owns what is published.
struct Creator {
  bool group = false;
  int64_t id = 0;

  // The system of its external IDs, such as roblox/group/123.
  std::string System() const;
};

// Reads 123 or rbxassetid://123. Roblox's IDs of users and groups have the first form.
absl::StatusOr<int64_t> ParseRobloxId(absl::string_view text);

// How an upload stands.
struct Operation {
  // Such as operations/ID.
  std::string path;
  bool done = false;
  // Once it is done: the new asset, or why there is none.
  int64_t asset = 0;
  std::string error;
  enum class Moderation { kPassed, kReviewing, kRejected } moderation = Moderation::kPassed;
};

inline constexpr uint32_t kMostUploadsPerMinute = 120;

struct CloudOptions {
  // What comes before /v1.
  std::string endpoint = "https://apis.roblox.com/assets";
  std::string key;
  uint32_t uploads_per_minute = kMostUploadsPerMinute;
  // Sleeps, and gives false if the work is to stop.
  std::function<bool(absl::Duration)> sleep;
  // Told of each long wait.
  std::function<void(const std::string&)> note;
};

// It spaces its requests to keep within the published limits, waits out a 429, and repeats a request that meets a
// passing fault. No error holds the key. They are:
//   UNAUTHENTICATED, UNAVAILABLE, RESOURCE_EXHAUSTED, CANCELLED   which any other request would meet too
//   NOT_FOUND                                                     an operation that Roblox does not know
//   INVALID_ARGUMENT, INTERNAL                                    about this request
class OpenCloud {
 public:
  static absl::StatusOr<OpenCloud> Create(CloudOptions options);

  absl::StatusOr<Operation> CreateAnimation(const Creator& creator, const std::string& name,
                                            const std::string& description, std::string rbxm);
  absl::StatusOr<Operation> GetOperation(const std::string& path);

  // Gives CANCELLED if the work is to stop.
  absl::Status SleepUntil(absl::Time time) const;

 private:
  struct Pace {
    absl::Duration gap;
    absl::Time next = absl::InfinitePast();
  };

  OpenCloud(CloudOptions options, HttpService service);

  absl::StatusOr<Operation> Call(Pace& pace, const std::string& path, const std::vector<FormPart>& form);
  absl::StatusOr<Operation> Interpret(const HttpReply& reply, bool upload) const;
  std::string Shown(const std::string& text) const;

  CloudOptions options_;
  HttpService service_;
  Pace uploads_;
  Pace polls_;
};

}  // namespace keyreel::roblox
