#pragma once

#include "ui/session/session.h"

namespace maquette {

/// A stage's real solver, run as a job that is held between steps. It ends with this object.
class Replay {
public:
    /// The solver is held after the first step that meets all of these.
    struct Goal {
        int step = 0;        ///< This one or a later one.
        float progress = 0;  ///< What the stage had done before it.
        int photo = -1;      ///< The photo that it works on; -1 for any. Other photos' steps get no snapshot.

        /// Never reached, so the stage runs to its end.
        static Goal end(int photo) { return {std::numeric_limits<int>::max(), 0, photo}; }
    };

    /// Starts the stage from its first step, after any earlier stage that is not done.
    Replay(Session& session, const std::string& stage, Goal goal);
    Replay(const Replay&) = delete;
    Replay& operator=(const Replay&) = delete;
    ~Replay();

    void aim(Goal goal);
    [[nodiscard]] Goal goal() const;
    /// The step that met the goal, once it is on the timeline. Each is given once.
    [[nodiscard]] std::optional<int> takeArrival();
    /// From `aim` until its arrival has been taken.
    [[nodiscard]] bool isUnderWay() const { return isUnderWay_; }
    [[nodiscard]] JobInfo job() const { return session_.jobs().info(job_); }

private:
    struct Gate;

    Session& session_;
    std::shared_ptr<Gate> gate_;
    JobId job_ = 0;
    bool isUnderWay_ = true;
};

}  // namespace maquette
