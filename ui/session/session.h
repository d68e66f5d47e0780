#pragma once

#include <QObject>
#include <QTimer>
#include <optional>

#include "core/pipeline/job_queue.h"
#include "core/pipeline/run.h"
#include "core/pipeline/timeline.h"
#include "ui/render/orbit_camera.h"
#include "ui/render/transfer.h"
#include "ui/session/photo_cache.h"
#include "ui/session/results.h"

namespace maquette {

enum class Severity { Note, Warning, Error };

/// What the user is looking at.
struct Selection {
    std::string stage;
    /// The timeline's cursor among the stage's steps. `kNewest` is the result, or the last step of a run.
    int step = kNewest;
    int photo = 0, otherPhoto = 1;  ///< Among the workspace's photos, which may be fewer.

    static constexpr int kNewest = -1;
    bool operator==(const Selection&) const = default;
};

/// The open project and all that the window's parts share. They read it, ask it for changes and redraw when
/// it signals; nothing here waits for a solver or the disk. Call it on the window's thread only.
class Session : public QObject {
    Q_OBJECT

public:
    using Change = std::function<void(Project&, const Workspace&)>;

    Session(Backend& backend, Transfer& transfer);
    /// Cancels the jobs, and waits for the edits and results that are being saved.
    ~Session() override;

    [[nodiscard]] Backend& backend() const { return backend_; }
    [[nodiscard]] Transfer& transfer() const { return transfer_; }
    [[nodiscard]] JobQueue& jobs() { return *jobs_; }
    [[nodiscard]] PhotoCache& photos() { return photos_; }
    [[nodiscard]] Results& results() { return results_; }
    /// The steps of the current recipe.
    [[nodiscard]] const std::shared_ptr<Timeline>& timeline() const { return timeline_; }
    /// Null while no project is open. Work on other threads keeps a copy of the pointer.
    [[nodiscard]] const std::shared_ptr<const Workspace>& workspace() const { return workspace_; }

    /// The workspace's listed stages, and those on request that the user has gone to.
    [[nodiscard]] const std::vector<std::string>& listedStages() const { return listed_; }

    /// Closes the open project once `load`, which runs on another thread, has returned the next.
    void open(std::function<Project()> load, Reply onOpen = {});
    void close();
    /// Changes and saves the project on another thread. Runs that it makes obsolete start again.
    void edit(Change change, Reply onSaved = {});

    void undo();
    void redo();
    /// Looks for what another program has done to the project.
    void reload();

    /// Queues a run, to which this adds the timeline and, unless it replays, a snapshot now and then.
    JobId run(RunRequest request = {});
    void cancelRuns();
    /// The first run that has not ended, and the stage that it is in; nothing and empty without one.
    [[nodiscard]] std::optional<JobInfo> activeRun() const;
    [[nodiscard]] std::string runningStage() const;
    /// Of the active run. Without one, neither holds.
    [[nodiscard]] bool isRunning() const;
    [[nodiscard]] bool isPaused() const;
    /// Queues other work for the back end. Its reply is dropped if the job was replaced or the receiver has
    /// gone, and what it throws becomes a message. Device arrays in the reply are ready to draw.
    JobId submit(Job job, QObject* receiver, std::function<Reply(JobControl&)> work);
    /// Whether anything is running or loading; a paused job is not.
    [[nodiscard]] bool isBusy() const;

    [[nodiscard]] const Selection& selection() const { return selection_; }
    /// Goes to the stage's newest step, and stops following a run from stage to stage.
    void selectStage(const std::string& stage);
    void selectStep(int step);
    /// A negative index leaves that photo as it is.
    void selectPhotos(int photo, int otherPhoto = -1);
    /// Moves from stage to stage with the current run.
    void follow();
    /// The step with a snapshot that the selection shows, or an empty record where it shows the result.
    [[nodiscard]] StepRecord shownStep() const;

    void tell(Severity severity, const QString& text) { emit told(severity, text); }
    void tell(const ErrorInfo& error);
    void warn(const Warning& warning);

    /// Where the user last stood in a 3D view, so that the next one opens there.
    std::optional<OrbitCamera> viewpoint;

signals:
    /// Another project, or none.
    void opened();
    /// The graph: with `opened`, and when a capture comes or goes.
    void stagesChanged();
    /// `listedStages()`.
    void listChanged();
    /// The recipe or the state of a stage.
    void workspaceChanged();
    void selectionChanged();
    /// A job's state or progress, or the timeline: many times a second during a run.
    void progressed();
    /// A photo, a result or saved steps have arrived.
    void loaded();
    void inputsPointedOut(const std::vector<std::string>& names);
    void told(maquette::Severity severity, const QString& text);
    /// With the `told` of every error.
    void failed(const maquette::ErrorInfo& error);
    /// The user has started an edit or a run.
    void asked();
    void lookThroughRequested(int photo);

private:
    void adopt(std::shared_ptr<const Workspace> workspace);
    void relist();
    void syncTimeline(const Workspace* previous);
    void restartObsoleteRuns(const Workspace& previous);
    void jobChanged(const JobInfo& job);
    void runEnded(const JobInfo& job);
    void tick();
    [[nodiscard]] Selection selectionIn(const std::string& stage) const;
    void select(const Selection& selection);

    Backend& backend_;
    Transfer& transfer_;
    std::shared_ptr<ResultStore> store_;
    std::shared_ptr<const Workspace> workspace_;
    std::shared_ptr<Timeline> timeline_;
    std::map<JobId, RunRequest> runs_;  ///< Those that have not ended.
    std::map<std::string, JobId> newestWithKey_;
    std::vector<std::string> listed_;
    Selection selection_;
    bool isFollowing_ = false;
    QTimer ticker_;
    PhotoCache photos_;
    Results results_;
    Worker editor_;
    std::unique_ptr<JobQueue> jobs_;
};

}  // namespace maquette
