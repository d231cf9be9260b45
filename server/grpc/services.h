// The table of methods, as gRPC services.
#pragma once

#include <map>
#include <memory>
#include <string>

#include <grpcpp/impl/service_type.h>

#include "server/grpc/stall_guard.h"
#include "server/library/library.h"

namespace keyreel {

// By the services' full names. Each call passes the library's gate, and is logged.
std::map<std::string, std::unique_ptr<grpc::Service>> NewServices(Library& library, StallGuard& guard);

}  // namespace keyreel
