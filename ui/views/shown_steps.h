#pragma once

#include <set>

#include "core/pipeline/timeline.h"

namespace maquette {

/// The steps that a view's timeline offers: all of a stage's, or one photo's or pair's. A "step" is an index
/// among all, as `Selection::step` is, and a "position" an index among those on offer.
class ShownSteps {
public:
    ShownSteps() = default;
    /// A negative `photo` offers every step. With `otherPhoto`, the steps are those that work on both.
    ShownSteps(std::shared_ptr<const StageSteps> all, int photo, int otherPhoto = -1);

    [[nodiscard]] const StageSteps& all() const { return *all_; }
    [[nodiscard]] int count() const { return int(steps_.size()); }
    [[nodiscard]] const StepRecord& operator[](int position) const { return all_->records[steps_[position]]; }
    [[nodiscard]] int stepAt(int position) const { return steps_[position]; }
    /// Of the last one at or before the step; -1 if there is none.
    [[nodiscard]] int positionOf(int step) const;
    /// The nearest position at or before this one that has a snapshot; -1 if there is none.
    [[nodiscard]] int pictureAt(int position) const;
    [[nodiscard]] bool hasPictures() const { return !pictured_.empty(); }
    /// Whether a replay would give a snapshot that is not here; some phases never have one.
    [[nodiscard]] bool lacksPicture(int position) const;

private:
    std::shared_ptr<const StageSteps> all_ = std::make_shared<StageSteps>();
    std::vector<int> steps_;
    std::set<std::string> pictured_;
};

}  // namespace maquette
