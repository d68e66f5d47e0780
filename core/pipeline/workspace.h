#pragma once

#include <span>

#include "core/pipeline/graph/ports.h"
#include "core/pipeline/graph/reader.h"
#include "core/project/hash.h"

namespace maquette {

enum class StageState { Pending, Running, Done, Stale, Skipped, Failed };
[[nodiscard]] const char* nameOf(StageState state);

struct StageStatus {
    const Stage* stage = nullptr;
    std::string name;  ///< Unique in the project; see `Node::name`.
    int capture = kNone;
    std::string recipe;  ///< The hash of what is asked of it, and of the stages before.

    StageState state = StageState::Pending;
    std::string key;  ///< Names its result by all that it reads. Empty until the stages before are done.
    std::shared_ptr<const Manifest> manifest;  ///< Set if it is done.
    std::map<std::string, Roster> rosters;     ///< Of the manifest's outputs.
    /// It is done, but an earlier release's algorithm made it or something that it was made from.
    bool isOutdated = false;
    /// It is new in this release, and the outdated results after it were made without it.
    bool isPassedOver = false;
    bool computedNow = false;             ///< By the run that this workspace comes from.
    std::string errorCode, errorMessage;  ///< Set if it failed.
};

[[nodiscard]] inline bool isUpToDate(const StageStatus& status) {
    return status.manifest && !status.isOutdated;
}

struct InputStatus {
    std::string name;
    bool used = true;
    std::string reason;  ///< Why it is not used, and what to do about it.
    int photo = -1;      ///< Its index in `photos()`, if it takes part.
};

/// One recipe and the results that match it. A value: after an edit or a run, make a new one.
class Workspace {
public:
    Workspace(const Project& project, std::shared_ptr<ResultStore> store,
              ResultStore::Check check = ResultStore::Check::Header);
    Workspace(Project project, Graph graph, std::shared_ptr<ResultStore> store, ResultStore::Check check);

    [[nodiscard]] const Project& project() const { return *project_; }
    [[nodiscard]] const Graph& graph() const { return *graph_; }
    [[nodiscard]] const std::vector<Capture>& captures() const { return graph_->captures; }
    [[nodiscard]] ResultStore& store() const { return *store_; }
    /// The enabled photos, frames and scans of all captures, without copies.
    [[nodiscard]] const std::vector<Photo>& photos() const { return photos_; }
    /// The front of `everyStage()` that a plain run has. Its last is the finished model's.
    [[nodiscard]] std::span<const StageStatus> stages() const {
        return std::span(stages_).first(graph_->plainCount());
    }
    /// One for each of the graph's nodes, with the same index: for whatever computes or looks one up.
    [[nodiscard]] const std::vector<StageStatus>& everyStage() const { return stages_; }
    /// For showing: those of a plain run, and those on request that have been computed or tried.
    [[nodiscard]] std::vector<std::reference_wrapper<const StageStatus>> listedStages() const;
    /// Throws `unknown_stage`.
    [[nodiscard]] const StageStatus& stage(const std::string& name) const;
    [[nodiscard]] std::vector<InputStatus> inputs() const;
    [[nodiscard]] std::vector<Warning> warnings() const;
    /// The tests of the stages that are done. The verdict is sound unless one has failed.
    [[nodiscard]] std::vector<Manifest::Test> audit() const;
    [[nodiscard]] bool isSound() const;
    /// A finished stage's, together with those of the stages that were split from it.
    [[nodiscard]] std::vector<std::pair<std::string, double>> figuresOf(const StageStatus& status) const;

    /// The project's results. The workspace must outlive the reader.
    [[nodiscard]] Reader results() const { return {*this, kNone, kNone, int(stages_.size())}; }
    /// Those of the stage's capture or of the project, as they are after that stage.
    [[nodiscard]] Reader resultsAt(const std::string& stageName) const;
    [[nodiscard]] const Roster& rosterOf(const Link& link) const;
    /// Nothing if a photo is not among `photos()`.
    [[nodiscard]] std::optional<Roster> rosterOf(const std::vector<std::string>& names) const;

    /// Takes in a stage that has just been computed.
    void finish(int index, std::shared_ptr<const Manifest> manifest);

private:
    void choosePhotos();
    void survey(int index, ResultStore::Check check);
    void explainAbsence(StageStatus& status);
    /// Makes it the stage's result, if all that it names is there.
    bool adopt(int index, std::shared_ptr<const Manifest> manifest, std::optional<ResultStore::Check> check);
    [[nodiscard]] bool fitsTheStagesBefore(int index, const Manifest& manifest) const;

    std::shared_ptr<const Project> project_;
    std::shared_ptr<const Graph> graph_;
    std::shared_ptr<ResultStore> store_;
    std::vector<Photo> photos_;
    std::map<std::string, int> photoByName_;
    std::vector<Roster> photosOfCapture_;
    std::vector<InputStatus> inputs_;
    std::vector<Warning> inputWarnings_;
    std::vector<StageStatus> stages_;
    std::map<std::string, Manifest> ofFormat1_;
    std::optional<std::vector<std::string>> storedManifests_;  ///< Listed once, when first needed.
};

/// One sentence.
[[nodiscard]] std::string verdictOf(const Workspace& workspace);

}  // namespace maquette
