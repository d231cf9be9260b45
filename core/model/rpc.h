// Finding a gRPC method. Each has a type of request that no other has.
#pragma once

#include <string>

#include <google/protobuf/descriptor.h>

#include "absl/strings/str_cat.h"

namespace keyreel {

// The metadata that holds "Bearer TOKEN", and the name that a client gives for itself where there are no users.
inline constexpr const char* kTokenKey = "authorization";
inline constexpr const char* kUserKey = "keyreel-user-bin";

// Null if it is no method's request.
inline const google::protobuf::MethodDescriptor* MethodTaking(const google::protobuf::Descriptor& request) {
  for (int index = 0; index < request.file()->service_count(); ++index) {
    const google::protobuf::ServiceDescriptor& service = *request.file()->service(index);
    for (int method = 0; method < service.method_count(); ++method) {
      if (service.method(method)->input_type() == &request) return service.method(method);
    }
  }
  return nullptr;
}

// Such as /keyreel.v1.AssetService/Describe.
inline std::string PathOf(const google::protobuf::MethodDescriptor& method) {
  return absl::StrCat("/", method.service()->full_name(), "/", method.name());
}

}  // namespace keyreel
