// Threads and cancellation for one call into the core.
//
// A Workers lives on the stack of that call, so every thread is joined before the call returns and
// a later fork() is safe. Tasks are handed out in no fixed order: to get the same bits from any
// number of threads, cut work by the size of the input and add the parts up in task order.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace combitree {

class Workers {
 public:
  using Work = std::function<void(size_t task, size_t thread)>;

  // `poll` runs on the constructing thread, about every 50 ms. It cancels the call by throwing.
  explicit Workers(int threads = 1, std::function<void()> poll = {});
  ~Workers();

  // The `thread` given to a task is below this. No two tasks of one run have the same at once, so
  // it can index scratch space.
  size_t size() const { return size_; }

  // Calls work(task, thread) for every task below `tasks`, and rethrows the first exception. A task
  // may call it too, and idle threads then join in.
  void run(size_t tasks, const Work& work);

  // Calls work(begin, end, thread) for consecutive ranges of `step` that cover [0, count).
  template <class RangeWork>
  void run_ranges(size_t count, size_t step, RangeWork&& work) {
    run(ranges(count, step), [&](size_t task, size_t thread) {
      work(task * step, std::min(count, (task + 1) * step), thread);
    });
  }
  static size_t ranges(size_t count, size_t step) { return (count + step - 1) / step; }

  // Throws if the call is cancelled. Any task that may outlast 0.1 s calls it, for a clock read.
  void check();

  // For benchmarks. While it is on, this thread's calls run their tasks in turn and time them.
  // Returns the seconds since the last call that lay off the longest chain of tasks, which enough
  // cores would have hidden.
  static double time_tasks(bool on);

  // Steps done so far, for `poll` to show.
  std::atomic<size_t> progress{0};

 private:
  struct Run {
    const Work& work;
    size_t tasks;
    const Run* outer;
    std::atomic<size_t> next{0}, helpers{0};
  };

  void open(Run& run);
  bool help(size_t thread, const Run* within);
  void take_tasks(Run& run, size_t thread);
  void wait_for_change(size_t seen);
  void fail(std::exception_ptr error);

  // The task that a thread is in.
  struct Place {
    const Workers* workers = nullptr;
    const Run* run = nullptr;
    size_t thread = 0;
  };
  static thread_local Place place_;

  size_t size_;
  std::function<void()> poll_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_poll_;

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Run*> open_;  // The outermost first.
  std::exception_ptr error_;
  std::atomic<size_t> changes_{0};
  std::atomic<bool> failed_{false}, closing_{false};
};

}  // namespace combitree
