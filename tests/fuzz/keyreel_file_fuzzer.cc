// Any bytes are refused, or give a valid bundle that can be written and read again.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>

#include "core/codec/container.h"
#include "core/model/sha256.h"

namespace keyreel {
namespace {

// Corrects the manifest's hash, which would otherwise turn away every change before the parser saw it.
std::string Resealed(std::string file) {
  constexpr size_t kFooterBytes = 52;
  if (file.size() < kFooterBytes) return file;
  const size_t footer = file.size() - kFooterBytes;
  uint64_t size = 0;
  std::memcpy(&size, &file[footer], sizeof(size));
  if (size <= footer) file.replace(footer + sizeof(size), kDigestBytes, Sha256::Of(file.substr(footer - size, size)));
  return file;
}

void Check(const std::string& file) {
  const auto bundle = ReadContainer(MemoryBytes(file));
  if (!bundle.ok()) return;
  MemoryBytes again;
  if (!Validate(*bundle).ok() || !WriteContainer(*bundle, again).ok() || !ReadContainer(again).ok()) std::abort();
}

}  // namespace
}  // namespace keyreel

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  keyreel::Check(keyreel::Resealed({reinterpret_cast<const char*>(data), size}));
  return 0;
}
