#include "runtime/workers.hpp"

#include <numeric>

#include "check.hpp"
#include "runtime/memory.hpp"

using namespace combitree;

TEST("every task runs once, round after round") {
  Workers workers(4);
  std::vector<int> runs(97);
  for (int round = 0; round < 500; ++round)
    workers.run(runs.size(), [&](size_t task, size_t thread) { runs[task] += thread < 4; });
  CHECK(runs == std::vector<int>(97, 500));
}

TEST("runs inside tasks finish, and no two tasks of one run share a thread") {
  Workers workers(3);
  std::vector<size_t> sums(6);
  std::atomic<int> clashes{0};
  workers.run(6, [&](size_t outer, size_t) {
    std::vector<size_t> parts(3);
    std::vector<std::atomic<int>> busy(3);
    workers.run(500, [&](size_t inner, size_t thread) {
      clashes += busy[thread]++;
      parts[thread] += inner;
      --busy[thread];
    });
    sums[outer] = std::accumulate(parts.begin(), parts.end(), size_t{0});
  });
  CHECK(clashes == 0 && sums == std::vector<size_t>(6, 499 * 250));
}

TEST("an exception in an inner run reaches the outermost caller") {
  Workers workers(3);
  THROWS("seven", workers.run(4, [&](size_t, size_t) {
    workers.run(50, [](size_t task, size_t) {
      if (task == 7) throw std::runtime_error("seven");
    });
  }));
}

TEST("a task's exception reaches the caller and leaves the workers usable") {
  Workers workers(3);
  THROWS("seven", workers.run(50, [](size_t task, size_t) {
    if (task == 7) throw std::runtime_error("seven");
  }));
  std::atomic<int> runs{0};
  workers.run(50, [&](size_t, size_t) { ++runs; });
  CHECK(runs == 50);
}

TEST("a poll that throws ends tasks that would never end") {
  Workers workers(3, [] { throw std::runtime_error("interrupted"); });
  THROWS("interrupted", workers.run(3, [&](size_t, size_t) {
    for (;;) workers.check();
  }));
}

TEST("a petabyte is refused by name") {
  THROWS("the job needs", require_memory(1e15, "the job"));
  require_memory(1e6, "the job");
}
