#pragma once

#include <cstdint>

namespace keyreel {

// Lets this process have as many files and sockets open as the system allows it, and gives that number.
uint64_t RaiseOpenFileLimit();

}  // namespace keyreel
