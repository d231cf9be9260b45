// What a Client's functions share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "client/sdk/cache.h"
#include "client/sdk/connection.h"
#include "client/sdk/download.h"
#include "core/model/manifest.h"
#include "core/model/sha256.h"
#include "core/platform/status.h"
#include "keyreel/sdk/client.h"

namespace keyreel {

// For a request_id, or a live ID's key.
inline std::string NewSecret() { return Hex(RandomBytes(16)); }

struct Client::State {
  explicit State(ClientOptions given)
      : options(std::move(given)), connection(options), cache(options.cache_directory, options.cache_bytes) {}

  template <typename Response, typename Request>
  absl::StatusOr<Response> Send(Call& call, const Request& request) const {
    Response response;
    KEYREEL_RETURN_IF_ERROR(call.Retry([&] { return connection.Send(call, request, response); }));
    call.NoteAnswer();
    return response;
  }

  template <typename Response, typename Request>
  absl::StatusOr<Response> Send(const CallOptions& call_options, const Request& request) const {
    Call call(options, call_options);
    return Send<Response>(call, request);
  }

  absl::StatusOr<v1::Receipt> Push(const Bundle& bundle, const v1::Destination& destination,
                                   const CallOptions& call_options, const Parcel* sources = nullptr) const;

  // Asks for pages until `list.limit` is reached or there are no more. `items` is the field of each that holds them.
  template <typename Request, typename Response, typename Item>
  absl::StatusOr<Page<Item>> Collect(Request request, const ListOptions& list,
                                     const google::protobuf::RepeatedPtrField<Item>& (Response::*items)() const) const {
    constexpr uint32_t kPageSize = 1000;
    Call call(options, list.call);
    Page<Item> page{.next_page_token = list.page_token};
    do {
      const auto have = static_cast<uint32_t>(page.items.size());
      request.set_page_size(list.limit == 0 ? kPageSize : std::min(list.limit - have, kPageSize));
      request.set_page_token(page.next_page_token);
      KEYREEL_ASSIGN_OR_RETURN(const Response response, Send<Response>(call, request));
      page.items.insert(page.items.end(), (response.*items)().begin(), (response.*items)().end());
      page.next_page_token = response.next_page_token();
    } while (!page.next_page_token.empty() && (list.limit == 0 || page.items.size() < list.limit));
    return page;
  }

  ClientOptions options;
  Connection connection;
  Cache cache;
  Channels channels{options, connection, cache};
};

}  // namespace keyreel
