#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "core/codec/blob.h"
#include "core/model/manifest.h"
#include "server/library/transfers.h"

namespace keyreel {

// A client's end of one upload, with a blob in each message, which a test can interrupt at any of them.
class ScriptedUpload : public Stream {
 public:
  ScriptedUpload(const Bundle& bundle, std::string name) : parcel_(Split(bundle)), name_(std::move(name)) {}

  // `go_on` is asked before each blob, with the number sent so far.
  absl::Status Run(Library& library, std::function<bool(size_t)> go_on = nullptr,
                   const Caller& caller = Caller::Operator()) {
    go_on_ = std::move(go_on);
    opened_ = false;
    sent_ = 0;
    wanted_.clear();
    return ReceivePush(library, caller, *this);
  }

  // How many blobs the server asked for in the last run.
  size_t wanted() const { return wanted_.size(); }

 private:
  bool Read(google::protobuf::Message& message) override {
    v1::PushRequest request;
    if (!opened_) {
      opened_ = true;
      request.mutable_header()->mutable_destination()->mutable_publish()->set_name(name_);
      *request.mutable_header()->mutable_manifest() = parcel_.manifest;
    } else {
      if (sent_ == wanted_.size() || (go_on_ && !go_on_(sent_))) return false;
      v1::Chunk& chunk = *request.add_chunks();
      chunk.set_data(EncodeBlob(parcel_.payloads.at(wanted_[sent_++])));
      chunk.set_last(true);
    }
    message.CopyFrom(request);
    return true;
  }

  absl::Status Write(const google::protobuf::Message& message) override {
    const auto& missing = static_cast<const v1::PushResponse&>(message).missing();
    wanted_.insert(wanted_.end(), missing.begin(), missing.end());
    return absl::OkStatus();
  }

  Parcel parcel_;
  std::string name_;
  std::function<bool(size_t)> go_on_;
  bool opened_ = false;
  size_t sent_ = 0;
  std::vector<std::string> wanted_;
};

// The client's end of a call that only sends. It tells the test of each message.
class Listener : public Stream {
 public:
  explicit Listener(std::function<void()> hear = [] {}) : hear_(std::move(hear)) {}

 private:
  bool Read(google::protobuf::Message& /*message*/) override { return false; }
  absl::Status Write(const google::protobuf::Message& /*message*/) override {
    hear_();
    return absl::OkStatus();
  }

  std::function<void()> hear_;
};

}  // namespace keyreel
