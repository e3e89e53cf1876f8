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
  // `poll` runs on the constructing thread, about every 50 ms. It cancels the call by throwing.
  explicit Workers(int threads = 1, std::function<void()> poll = {});
  ~Workers();

  // The `thread` given to a task is below this, so it can index scratch space.
  size_t size() const { return size_; }

  // Calls work(task, thread) for every task below `tasks`, and rethrows the first exception.
  // Called from inside one of several tasks, it runs them in order with thread 0.
  void run(size_t tasks, const std::function<void(size_t, size_t)>& work);

  // Calls work(begin, end, thread) for consecutive ranges of `step` that cover [0, count).
  template <class Work>
  void run_ranges(size_t count, size_t step, Work&& work) {
    run(ranges(count, step), [&](size_t task, size_t thread) {
      work(task * step, std::min(count, (task + 1) * step), thread);
    });
  }
  static size_t ranges(size_t count, size_t step) { return (count + step - 1) / step; }

  // Throws if the call is cancelled. Any task that may outlast 0.1 s calls it; it costs a clock
  // read.
  void check();

  // Steps done so far, for `poll` to show.
  std::atomic<size_t> progress{0};

 private:
  void serve(size_t thread);
  void take_tasks(size_t thread);
  void fail(std::exception_ptr error);

  size_t size_;
  std::function<void()> poll_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_poll_;

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable started_, finished_;
  const std::function<void(size_t, size_t)>* work_ = nullptr;
  size_t tasks_ = 0;
  std::exception_ptr error_;
  std::atomic<size_t> next_task_{0}, round_{0}, helping_{0};
  std::atomic<bool> failed_{false}, closing_{false}, shared_{false};
};

}  // namespace combitree
