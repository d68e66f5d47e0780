#pragma once

#include <QObject>
#include <QThreadPool>
#include <functional>

#include "core/base/error.h"

namespace maquette {

/// What background work returns: the rest of it, to be run on the window's thread.
using Reply = std::function<void()>;

/// Threads for the short work that must neither stall the window nor queue behind a solver.
class Worker {
public:
    /// With one thread, tasks run and reply in order. `onError` gets what a task throws.
    Worker(int threads, std::function<void(const ErrorInfo&)> onError);

    /// The task captures its inputs by value.
    void start(std::function<Reply()> task);
    /// Drops the replies of all tasks started so far.
    void forget() { ++epoch_; }
    /// Drops the tasks that have not begun, too. Otherwise the destructor waits for all of them.
    void abandon();
    [[nodiscard]] bool isBusy() const { return unanswered_ > 0; }

private:
    std::function<void(const ErrorInfo&)> onError_;
    int epoch_ = 0, unanswered_ = 0;
    std::atomic<int> firstWantedEpoch_ = 0;
    QObject mailbox_;
    QThreadPool pool_;
};

}  // namespace maquette
