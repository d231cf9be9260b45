// Any text is refused as a URL's path and query, or gives requests whose text is all UTF-8.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "core/model/percent.h"
#include "core/model/text.h"
#include "keyreel/v1/gateway.pb.h"
#include "keyreel/v1/search_service.pb.h"
#include "server/http/origins.h"
#include "server/http/target.h"

namespace {

template <typename Request>
void TryAs(const keyreel::http::Parameters& parameters) {
  Request request;
  const absl::Status status = keyreel::http::Bind(parameters, request);
  if (!keyreel::IsUtf8(status.message()) || !Request().ParseFromString(request.SerializeAsString())) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace keyreel;
  const absl::string_view text(reinterpret_cast<const char*>(data), size);
  if (PercentDecoded(PercentEncoded(text)) != text) std::abort();
  if (const auto url = http::ParseUrl(text); url.ok() && !IsUtf8(*url)) std::abort();
  if (auto target = http::ParseTarget(text); target.ok()) {
    http::MatchPath("/v1/assets/{id}/content", target->segments, target->query);
    TryAs<v1::ContentRequest>(target->query);
    TryAs<v1::RegisterFileRequest>(target->query);
    TryAs<v1::SearchRequest>(target->query);
  }
  return 0;
}
