#include "ui/views/shown_steps.h"

#include <algorithm>

namespace maquette {

ShownSteps::ShownSteps(std::shared_ptr<const StageSteps> all, int photo, int otherPhoto)
    : all_(std::move(all)) {
    for (int step = 0; step < int(all_->records.size()); ++step) {
        const StepRecord& record = all_->records[step];
        if (otherPhoto >= 0 ? std::minmax(record.photo, record.otherPhoto) != std::minmax(photo, otherPhoto)
                            : photo >= 0 && record.photo != photo)
            continue;
        steps_.push_back(step);
        if (record.snapshot) pictured_.insert(record.phase);
    }
}

int ShownSteps::positionOf(int step) const {
    return int(std::upper_bound(steps_.begin(), steps_.end(), step) - steps_.begin()) - 1;
}

int ShownSteps::pictureAt(int position) const {
    while (position >= 0 && !(*this)[position].snapshot) --position;
    return position;
}

bool ShownSteps::lacksPicture(int position) const {
    const StepRecord& record = (*this)[position];
    return !record.snapshot && (pictured_.empty() || pictured_.contains(record.phase));
}

}  // namespace maquette
