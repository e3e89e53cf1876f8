#include "runtime/workers.hpp"

#include <system_error>
#include <utility>

namespace combitree {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollEvery{50};
constexpr int kMostThreads = 256;

// Unwinds a task once another has failed. The first failure is the one reported.
struct Abandoned {};

// Waking a sleeping thread costs more than the gap between two runs of a tree search.
template <class Ready>
void spin_briefly(Ready ready) {
  const auto until = Clock::now() + std::chrono::microseconds(200);
  while (!ready() && Clock::now() < until) std::this_thread::yield();
}

}  // namespace

Workers::Workers(int threads, std::function<void()> poll)
    : size_(std::clamp(threads, 1, kMostThreads)),
      poll_(std::move(poll)),
      next_poll_(Clock::now() + kPollEvery) {}

Workers::~Workers() {
  {
    std::lock_guard lock(mutex_);
    closing_ = true;
  }
  started_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::check() {
  if (failed_) throw Abandoned{};
  if (!poll_ || std::this_thread::get_id() != caller_ || Clock::now() < next_poll_) return;
  poll_();
  next_poll_ = Clock::now() + kPollEvery;
}

void Workers::run(size_t tasks, const std::function<void(size_t, size_t)>& work) {
  if (size_ == 1 || tasks <= 1 || shared_) {
    for (size_t task = 0; task < tasks; ++task) {
      check();
      work(task, 0);
    }
    return;
  }
  try {
    while (threads_.size() + 1 < std::min(size_, tasks))
      threads_.emplace_back(&Workers::serve, this, threads_.size() + 1);
  } catch (const std::system_error&) {
    // The system has no more threads to give, and fewer give the same answer.
  }
  std::unique_lock lock(mutex_);
  work_ = &work;
  tasks_ = tasks;
  next_task_ = 0;
  shared_ = true;
  ++round_;
  lock.unlock();
  started_.notify_all();

  take_tasks(0);
  const auto idle = [&] { return helping_ == 0; };
  spin_briefly(idle);
  lock.lock();
  while (!finished_.wait_for(lock, kPollEvery, idle)) {
    lock.unlock();
    try {
      check();
    } catch (...) {
      fail(std::current_exception());
    }
    lock.lock();
  }
  shared_ = failed_ = false;
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void Workers::serve(size_t thread) {
  for (size_t seen = 0;;) {
    const auto called = [&] { return closing_ || round_ != seen; };
    spin_briefly(called);
    std::unique_lock lock(mutex_);
    started_.wait(lock, called);
    if (closing_) return;
    seen = round_;
    if (!shared_) continue;  // The others finished this round first.
    ++helping_;
    lock.unlock();
    take_tasks(thread);
    lock.lock();
    if (--helping_ == 0) finished_.notify_one();
  }
}

void Workers::take_tasks(size_t thread) {
  try {
    for (size_t task; (task = next_task_++) < tasks_;) {
      check();
      (*work_)(task, thread);
    }
  } catch (...) {
    fail(std::current_exception());
  }
}

void Workers::fail(std::exception_ptr error) {
  std::lock_guard lock(mutex_);
  if (!error_) error_ = std::move(error);
  failed_ = true;
}

}  // namespace combitree
