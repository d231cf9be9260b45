#include <sys/resource.h>

#include "core/platform/open_files.h"

namespace keyreel {

uint64_t RaiseOpenFileLimit() {
  constexpr uint64_t kUsual = 1024;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return kUsual;
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace keyreel
