#pragma once

#include <map>
#include <mutex>

#include "core/base/solver.h"
#include "core/pipeline/graph/port.h"

namespace maquette {

class Archive;

/// The steps of one stage.
struct StageSteps {
    std::vector<StepRecord> records;
    /// Every step is there by itself, none merged or taken from the cache, so a branch can start at any.
    bool exact = true;
    /// What the numbers of photos in the snapshots stand for. Those in the records are the workspace's.
    Roster photos;
};
/// It leaves `photos` out.
void transfer(Archive& archive, StageSteps& steps);

/// The steps of a run, written by the job and read by anyone. Every record is kept; snapshots are thinned
/// evenly to stay within a budget, and a stage's latest always stays.
class Timeline {
public:
    explicit Timeline(std::size_t snapshotBudgetBytes = std::size_t{512} << 20)
        : budget_(snapshotBudgetBytes) {}

    void replace(const std::string& stage, StageSteps steps);
    void append(const std::string& stage, StepRecord record, bool exact);

    [[nodiscard]] int count(const std::string& stage) const;
    /// From step `first` on.
    [[nodiscard]] StageSteps steps(const std::string& stage, int first = 0) const;
    [[nodiscard]] Roster photosOf(const std::string& stage) const;
    /// The nearest record at or before the step that has a snapshot; an empty one if there is none.
    [[nodiscard]] StepRecord snapshotAt(const std::string& stage, int step) const;
    [[nodiscard]] std::size_t snapshotBytes() const;
    /// Grows with every change, so that a reader knows when its copy is out of date.
    [[nodiscard]] std::size_t revision() const;

private:
    struct Track {
        StageSteps steps;
        std::size_t bytes = 0;
    };
    [[nodiscard]] std::size_t totalBytes() const;
    void thin();

    mutable std::mutex mutex_;
    std::size_t budget_, revision_ = 0;
    std::map<std::string, Track> tracks_;
};

}  // namespace maquette
