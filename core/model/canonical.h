// Canonical bytes, as docs/formats/digests.md defines them. Protobuf's own encoding may differ between builds.
#pragma once

#include <bit>
#include <string>
#include <type_traits>

#include <google/protobuf/message.h>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/model/sha256.h"

namespace keyreel {

static_assert(std::endian::native == std::endian::little, "Numbers are hashed and stored as they lie in memory.");

// Hashes canonical bytes as they are added, so that they are never held whole.
class CanonicalHash {
 public:
  // `kind` keeps different things with the same bytes apart.
  explicit CanonicalHash(absl::string_view kind) { AddText(kind); }

  template <typename T>
  void AddNumber(T number) {
    AddNumbers<T>({&number, 1});
  }

  template <typename T>
  void AddNumbers(absl::Span<const T> numbers) {
    static_assert(std::is_arithmetic_v<T>);
    AddRaw({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T)});
  }

  void AddText(absl::string_view text);
  void AddMessage(const google::protobuf::Message& message);

  std::string Finish();

 private:
  void AddRaw(absl::string_view bytes);
  void AddValue(const google::protobuf::Message& message, const google::protobuf::FieldDescriptor& field, int index);

  Sha256 hash_;
  std::string buffer_;
};

}  // namespace keyreel
