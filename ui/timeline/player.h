#pragma once

#include <QPointer>

#include "ui/timeline/replay.h"
#include "ui/views/algorithm_view.h"

namespace maquette {

/// Moves the timeline's cursor through a view's steps. Where the timeline has a step's snapshot it only
/// shows that; where it has not, the real solver is taken there, from the stage's start if need be.
class Player : public QObject {
public:
    explicit Player(Session& session);

    /// Null while there is none. The replay of the view before ends.
    void setView(AlgorithmView* view);
    [[nodiscard]] AlgorithmView* view() const;

    void play();
    void pause();
    /// With 0, a stage takes about twenty seconds, unless that would be too slow or too fast to follow.
    void setStepsPerSecond(double rate);
    void stepForward();
    void stepBack();
    void toStart();
    /// Lets the solver finish the stage at full speed, and shows the result.
    void toEnd();
    /// Drops the held solver, and shows the result.
    void leave();
    /// To a position among the view's steps, or the nearest one before it that has a picture.
    void goTo(int position);
    /// The same without any computing, for while the mouse is down.
    void peekAt(int position);
    /// To exactly this step of all the view's steps, or to the result if there are fewer.
    void goToStep(int step);
    /// To the first step that starts at or after this share of the stage.
    void runTo(float progress);
    /// Replays the stage unless the timeline has each of its steps, and pictures of them.
    void fillTimeline();

    /// Whether the cursor moves by itself: in play, or with a run at full speed.
    [[nodiscard]] bool isPlaying() const;
    /// Whether the solver is on its way to a step.
    [[nodiscard]] bool isSeeking() const { return replay_ && replay_->isUnderWay(); }
    [[nodiscard]] bool holdsSolver() const;
    /// Whether steps may follow the timeline's last.
    [[nodiscard]] bool hasMoreToCome() const;

    std::function<void()> onChanged;

private:
    enum class Pace { Exact, SkipsGaps };

    /// The user's own run, while it has yet to finish this stage.
    [[nodiscard]] std::optional<JobInfo> awaitedRun() const;
    [[nodiscard]] const StageStatus& status() const;
    void setClock();
    void advance(Pace pace);
    void stepRun(const JobInfo& run);
    void show(int position);
    void reach(int position);
    void seek(Replay::Goal goal);
    void stop();
    void poll();
    void changed() const;

    Session& session_;
    QPointer<AlgorithmView> view_;
    std::unique_ptr<Replay> replay_;
    std::set<std::string> cutShort_;  ///< The keys of stages whose last replay did not reach the end.
    std::string pausesAfter_;         ///< The stage at whose end the user's run is to pause.
    QTimer clock_;
    int stepsOwed_ = 0, photo_ = -1;
    double stepsPerSecond_ = 0;
    bool isAsking_ = false;
};

}  // namespace maquette
