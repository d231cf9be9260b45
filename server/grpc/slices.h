#pragma once

#include <memory>
#include <string>
#include <utility>

#include <grpcpp/support/slice.h>

namespace keyreel {

// Shares the bytes with gRPC until it has sent them.
inline grpc::Slice SliceOf(std::shared_ptr<const std::string> bytes) {
  using Owner = std::shared_ptr<const std::string>;
  auto* owner = new Owner(std::move(bytes));
  return {const_cast<char*>((*owner)->data()), (*owner)->size(), [](void* it) { delete static_cast<Owner*>(it); },
          owner};
}

}  // namespace keyreel
