#pragma once

#include <cstddef>
#include <functional>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace keyreel::http {

// One client's socket, with or without TLS. All but Post are called on its own thread, which also runs the callbacks.
class Wire {
 public:
  // Called later with how many bytes were moved, or with 0 at the end or after an error.
  using Done = std::function<void(size_t)>;

  virtual ~Wire() = default;

  // One of each may be under way.
  virtual void ReadSome(absl::Span<char> room, Done done) = 0;
  virtual void WriteSome(absl::string_view first, absl::string_view second, Done done) = 0;
  virtual void StopWriting() = 0;
  // Ends what is under way.
  virtual void Close() = 0;
  // Runs `work` on its thread.
  virtual void Post(std::function<void()> work) = 0;
};

}  // namespace keyreel::http
