// The tree of records that a binary FBX 7.4 file is made of.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "core/platform/bytes.h"

namespace keyreel::fbx_writer {

inline constexpr int32_t kVersion = 7400;

// Bytes that are not text.
struct Raw {
  absl::string_view bytes;
};

// The one-letter value that FBX has for a few switches.
struct Letter {
  char value;
};

// A record starts with the offset of its end, so each outermost one is kept until it is closed. After an error, which
// status() gives, nothing more is written.
class Records {
 public:
  // `position` is the size of the file so far. With a null `sink` it only measures.
  Records(ByteSink* sink, uint64_t position) : sink_(sink), position_(position) {}

  // A record with no children.
  template <typename... Values>
  void Leaf(absl::string_view name, const Values&... values) {
    Open(name, values...);
    End();
  }

  // Until Close, records are this one's children. A vector or a matrix is stored as an array, and a dvec3 as three
  // values.
  template <typename... Values>
  void Open(absl::string_view name, const Values&... values) {
    Begin(name);
    (Add(values), ...);
    EndValues();
  }

  void Close();

  // An entry of Properties70.
  template <typename... Values>
  void Property(absl::string_view name, absl::string_view type, absl::string_view label, absl::string_view flags,
                const Values&... values) {
    Leaf("P", name, type, label, flags, values...);
  }

  // Starts an outermost record that need not be kept, as its children are known to take `size` bytes. They follow as if
  // they were outermost, and then EndList.
  void OpenMeasured(absl::string_view name, uint64_t size);
  // Writes the null record that ends a list of outermost records.
  void EndList();

  // Between outermost records only.
  void WriteBytes(absl::string_view bytes);
  uint64_t position() const { return position_; }

  void Fail(const absl::Status& error) { status_.Update(error); }
  const absl::Status& status() const { return status_; }

 private:
  void Begin(absl::string_view name);
  void EndValues();
  void End();
  void Flush();
  void Patch(size_t at, uint64_t number);

  template <typename T>
  void Append(T number);
  template <typename T>
  void AddArray(char type, const std::vector<T>& numbers);
  void AddBytes(char type, absl::string_view bytes);

  void Add(int32_t number);
  void Add(int64_t number);
  void Add(double number);
  void Add(Letter letter);
  void Add(absl::string_view text) { AddBytes('S', text); }
  void Add(Raw raw) { AddBytes('R', raw.bytes); }
  void Add(const glm::dvec3& numbers);
  void Add(const glm::dmat4& matrix);
  void Add(const std::vector<int32_t>& numbers);
  void Add(const std::vector<int64_t>& numbers);
  void Add(const std::vector<float>& numbers);
  void Add(const std::vector<double>& numbers);

  ByteSink* sink_;
  // Of the start of `pending_`.
  uint64_t position_;
  std::string pending_;
  // Where in `pending_` each open record starts.
  std::vector<size_t> open_;
  size_t values_start_ = 0;
  uint32_t value_count_ = 0;
  absl::Status status_;
};

}  // namespace keyreel::fbx_writer
