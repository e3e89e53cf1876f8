#include "runtime/memory.hpp"

#include <algorithm>
#include <cstdio>
#include <fstream>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace combitree {
namespace {

double memory_limit() {
#ifdef _WIN32
  MEMORYSTATUSEX status;
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return static_cast<double>(status.ullTotalPhys);
#else
  double limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (rlimit process; getrlimit(RLIMIT_AS, &process) == 0)
    limit = std::min(limit, static_cast<double>(process.rlim_cur));
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    if (double container; std::ifstream(path) >> container) limit = std::min(limit, container);
  return limit;
#endif
}

}  // namespace

void require_memory(double bytes, const std::string& what) {
  if (bytes < 1e8) return;  // Not worth reading the limits.
  const double limit = memory_limit();
  if (bytes <= limit) return;
  char sizes[120];
  std::snprintf(sizes, sizeof sizes, " needs %.3g GB, but this process can have at most %.3g GB",
                bytes / 1e9, limit / 1e9);
  throw TooLarge(what + sizes);
}

}  // namespace combitree
