#include "ui/session/worker.h"

#include "core/pipeline/job_queue.h"

namespace maquette {

Worker::Worker(int threads, std::function<void(const ErrorInfo&)> onError) : onError_(std::move(onError)) {
    pool_.setMaxThreadCount(threads);
}

void Worker::start(std::function<Reply()> task) {
    ++unanswered_;
    pool_.start([this, task = std::move(task), epoch = epoch_] {
        Reply reply;
        try {
            if (epoch >= firstWantedEpoch_) reply = task();
        } catch (...) {
            reply = [this, error = currentError()] { onError_(error); };
        }
        QMetaObject::invokeMethod(&mailbox_, [this, reply, epoch] {
            if (reply && epoch == epoch_) reply();
            --unanswered_;
        });
    });
}

void Worker::abandon() {
    firstWantedEpoch_ = ++epoch_;
}

}  // namespace maquette
