#include "runtime/workers.hpp"

#include <system_error>
#include <utility>

namespace combitree {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollEvery{50};
// Waking a sleeping thread costs more than the gap between two runs of a tree search.
constexpr std::chrono::microseconds kSpin{200};
constexpr int kMostThreads = 256;

// Unwinds a task once another has failed. The first failure is the one reported.
struct Abandoned {};

thread_local bool timing = false;
thread_local double hidden_seconds = 0;

void run_timed(size_t tasks, const Workers::Work& work) {
  double total = 0, longest = 0;
  for (size_t task = 0; task < tasks; ++task) {
    const double hidden = hidden_seconds;
    const auto start = Clock::now();
    work(task, 0);
    const double chain =
        std::chrono::duration<double>(Clock::now() - start).count() - (hidden_seconds - hidden);
    total += chain;
    longest = std::max(longest, chain);
  }
  hidden_seconds += total - longest;
}

}  // namespace

thread_local Workers::Place Workers::place_;

Workers::Workers(int threads, std::function<void()> poll)
    : size_(std::clamp(threads, 1, kMostThreads)),
      poll_(std::move(poll)),
      next_poll_(Clock::now() + kPollEvery) {}

Workers::~Workers() {
  {
    std::lock_guard lock(mutex_);
    closing_ = true;
    ++changes_;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

double Workers::time_tasks(bool on) {
  timing = on;
  return std::exchange(hidden_seconds, 0);
}

void Workers::check() {
  if (failed_) throw Abandoned{};
  if (!poll_ || std::this_thread::get_id() != caller_ || Clock::now() < next_poll_) return;
  poll_();
  next_poll_ = Clock::now() + kPollEvery;
}

void Workers::run(size_t tasks, const Work& work) {
  if (timing) return run_timed(tasks, work);
  const Place here = place_.workers == this ? place_ : Place{};
  if (size_ == 1 || tasks <= 1) {
    for (size_t task = 0; task < tasks; ++task) {
      check();
      work(task, 0);
    }
    return;
  }
  Run run{work, tasks, here.run};
  open(run);
  take_tasks(run, here.thread);
  {
    std::lock_guard lock(mutex_);
    open_.erase(std::find(open_.begin(), open_.end(), &run));
  }
  // Only runs inside this one: a task of an outer one would share this thread's scratch space.
  for (size_t seen = changes_; run.helpers > 0; seen = changes_) {
    if (help(here.thread, &run)) continue;
    wait_for_change(seen);
    try {
      check();
    } catch (...) {
      fail(std::current_exception());
    }
  }
  if (!failed_) return;
  if (here.run) throw Abandoned{};
  failed_ = false;
  std::rethrow_exception(std::exchange(error_, nullptr));
}

void Workers::open(Run& run) {
  {
    std::lock_guard lock(mutex_);
    try {
      while (threads_.size() + 1 < (run.outer ? size_ : std::min(size_, run.tasks)))
        threads_.emplace_back([this, thread = threads_.size() + 1] {
          for (size_t seen = changes_; !closing_; seen = changes_)
            if (!help(thread, nullptr)) wait_for_change(seen);
        });
    } catch (const std::system_error&) {
      // The system has no more threads to give, and fewer give the same answer.
    }
    open_.push_back(&run);
    ++changes_;
  }
  changed_.notify_all();
}

// Returns false if no open run, inside `within` if that is given, has a task left.
bool Workers::help(size_t thread, const Run* within) {
  std::unique_lock lock(mutex_);
  const auto found = std::find_if(open_.begin(), open_.end(), [&](const Run* run) {
    const Run* outer = run;
    while (outer && outer != within) outer = outer->outer;
    return outer == within && run->next < run->tasks && !failed_;
  });
  if (found == open_.end()) return false;
  Run& run = **found;
  ++run.helpers;
  lock.unlock();
  take_tasks(run, thread);
  lock.lock();
  --run.helpers;
  ++changes_;
  lock.unlock();
  changed_.notify_all();
  return true;
}

void Workers::take_tasks(Run& run, size_t thread) {
  const Place before = std::exchange(place_, {this, &run, thread});
  try {
    for (size_t task; (task = run.next++) < run.tasks;) {
      check();
      run.work(task, thread);
    }
  } catch (...) {
    fail(std::current_exception());
  }
  place_ = before;
}

void Workers::wait_for_change(size_t seen) {
  const auto changed = [&] { return changes_ != seen; };
  for (const auto until = Clock::now() + kSpin; Clock::now() < until; std::this_thread::yield())
    if (changed()) return;
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kPollEvery, changed);
}

void Workers::fail(std::exception_ptr error) {
  std::lock_guard lock(mutex_);
  if (!error_) error_ = std::move(error);
  failed_ = true;
}

}  // namespace combitree
