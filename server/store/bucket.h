// As much of S3 as a store needs.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/store/bucket_address.h"

namespace keyreel {

// The objects under one prefix. Safe to call from many threads. A request is tried again for some seconds if S3 says
// that it may be, or does not answer. Every error but a missing object is then an Outage, and has no secret.
class Bucket {
 public:
  static absl::StatusOr<std::unique_ptr<Bucket>> Create(const BucketOptions& options);

  // The object is durable when this returns.
  absl::Status Put(const std::string& name, absl::string_view bytes);
  // NOT_FOUND only if the bucket is there and the object is not.
  absl::StatusOr<std::string> Get(const std::string& name);
  absl::Status Remove(const std::string& name);

  // Gives `take` each page of the objects whose names start with `folder`, by the rest of their names.
  absl::Status List(const std::string& folder, absl::FunctionRef<absl::Status(const std::vector<std::string>&)> take,
                    int page_size = 1000);

  // How many it has made, retries included.
  uint64_t requests() const { return requests_; }

 private:
  // Of libcurl, which keeps a connection with each.
  using Handle = std::unique_ptr<void, void (*)(void*)>;
  struct Reply;

  Bucket(BucketOptions options, BucketAddress address) : options_(std::move(options)), address_(std::move(address)) {}

  absl::StatusOr<std::string> Send(const char* verb, const std::string& url, absl::string_view body = {});
  Reply Attempt(const char* verb, const std::string& url, absl::string_view body);
  Handle TakeHandle();

  const BucketOptions options_;
  const BucketAddress address_;
  std::mutex mutex_;
  std::vector<Handle> idle_;
  std::atomic<uint64_t> requests_ = 0;
  // While it is silent, one request at a time waits for it and the rest fail at once, as they may hold transactions.
  std::atomic<bool> silent_ = false;
  std::mutex probe_mutex_;
};

}  // namespace keyreel
