// Many names within one message.
#pragma once

#include <set>
#include <string>

namespace keyreel {

// Such as `"Arm", "Hand" and "Leg"`. Past a few thousand bytes, which gRPC would refuse in a status, it counts the
// rest.
std::string ListNames(const std::set<std::string>& names);

}  // namespace keyreel
