#include "core/codec/patch.h"

#include <cstdint>
#include <memory>

#include <zstd.h>

#include "core/codec/fields.h"

namespace keyreel {

std::optional<std::string> MakePatch(absl::string_view base, absl::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context || bytes.empty() || base.size() > kMostPatchedBytes || bytes.size() > kMostPatchedBytes) {
    return std::nullopt;
  }
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_refPrefix(context.get(), base.data(), base.size());
  std::string patch(bytes.size() - 1, '\0');
  const size_t size = ZSTD_compress2(context.get(), patch.data(), patch.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) return std::nullopt;
  patch.resize(size);
  return patch;
}

std::optional<std::string> ApplyPatch(absl::string_view base, absl::string_view patch) {
  if (FieldReader(patch).Number<uint32_t>().value_or(0) != ZSTD_MAGICNUMBER) return std::nullopt;
  // zstd's values for an unknown size and for an error are past the limit too.
  const uint64_t size = ZSTD_getFrameContentSize(patch.data(), patch.size());
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context || size > kMostPatchedBytes) return std::nullopt;
  ZSTD_DCtx_refPrefix(context.get(), base.data(), base.size());
  std::string bytes(size, '\0');
  if (ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), patch.data(), patch.size()) != size) {
    return std::nullopt;
  }
  return bytes;
}

}  // namespace keyreel
