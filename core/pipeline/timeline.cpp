#include "core/pipeline/timeline.h"

#include <algorithm>
#include <limits>

#include "core/base/snapshot.h"
#include "core/project/archive.h"

namespace maquette {
namespace {

/// The snapshot whose loss leaves the shortest gap, never the latest; null if there is no other.
StepRecord* leastMissed(std::vector<StepRecord>& records) {
    StepRecord* best = nullptr;
    int shortest = std::numeric_limits<int>::max(), previous = -1, beforePrevious = -int(records.size());
    for (int index = 0; index < int(records.size()); ++index) {
        if (!records[index].snapshot) continue;
        if (previous >= 0) {
            if (index - beforePrevious < shortest) best = &records[previous];
            shortest = std::min(shortest, index - beforePrevious);
            beforePrevious = previous;
        }
        previous = index;
    }
    return best;
}

}  // namespace

static void transfer(Archive& archive, Snapshot& snapshot) {
    std::vector<std::string> names;
    for (const auto& [name, array] : snapshot.arrays) names.push_back(name);
    archive(snapshot.kind, names);
    for (const std::string& name : names) {
        SnapshotArray& array = snapshot.arrays[name];
        archive(array.elementBytes, array.width, array.height, array.bytes);
    }
}

static void transfer(Archive& archive, StepRecord& record) {
    bool hasSnapshot = record.snapshot != nullptr;
    archive(record.phase, record.progress, record.photo, record.otherPhoto, record.values, hasSnapshot);
    if (hasSnapshot && archive.reading()) record.snapshot = std::make_shared<Snapshot>();
    if (hasSnapshot) archive(const_cast<Snapshot&>(*record.snapshot));
}

void transfer(Archive& archive, StageSteps& steps) {
    archive(steps.records, steps.exact);
}

void Timeline::replace(const std::string& stage, StageSteps steps) {
    Track track{std::move(steps)};
    for (const StepRecord& record : track.steps.records)
        track.bytes += record.snapshot ? record.snapshot->bytes() : 0;
    const std::scoped_lock lock(mutex_);
    std::swap(tracks_[stage], track);
    ++revision_;
    thin();
}

void Timeline::append(const std::string& stage, StepRecord record, bool exact) {
    const std::scoped_lock lock(mutex_);
    Track& track = tracks_[stage];
    track.bytes += record.snapshot ? record.snapshot->bytes() : 0;
    track.steps.exact = track.steps.exact && exact;
    track.steps.records.push_back(std::move(record));
    ++revision_;
    thin();
}

int Timeline::count(const std::string& stage) const {
    const std::scoped_lock lock(mutex_);
    const auto track = tracks_.find(stage);
    return track == tracks_.end() ? 0 : int(track->second.steps.records.size());
}

StageSteps Timeline::steps(const std::string& stage, int first) const {
    const std::scoped_lock lock(mutex_);
    const auto track = tracks_.find(stage);
    if (track == tracks_.end()) return {};
    const auto& [records, exact, photos] = track->second.steps;
    return {{records.begin() + std::clamp(first, 0, int(records.size())), records.end()}, exact, photos};
}

Roster Timeline::photosOf(const std::string& stage) const {
    const std::scoped_lock lock(mutex_);
    const auto track = tracks_.find(stage);
    return track == tracks_.end() ? Roster() : track->second.steps.photos;
}

StepRecord Timeline::snapshotAt(const std::string& stage, int step) const {
    const std::scoped_lock lock(mutex_);
    const auto track = tracks_.find(stage);
    if (track == tracks_.end()) return {};
    const std::vector<StepRecord>& records = track->second.steps.records;
    for (int index = std::min(step, int(records.size()) - 1); index >= 0; --index)
        if (records[index].snapshot) return records[index];
    return {};
}

std::size_t Timeline::snapshotBytes() const {
    const std::scoped_lock lock(mutex_);
    return totalBytes();
}

std::size_t Timeline::revision() const {
    const std::scoped_lock lock(mutex_);
    return revision_;
}

std::size_t Timeline::totalBytes() const {
    std::size_t total = 0;
    for (const auto& [stage, track] : tracks_) total += track.bytes;
    return total;
}

/// Takes from the stage that holds most, so that a heavy stage does not crowd out the light ones.
void Timeline::thin() {
    while (totalBytes() > budget_) {
        Track* heaviest = nullptr;
        StepRecord* victim = nullptr;
        for (auto& [stage, track] : tracks_) {
            if (heaviest != nullptr && track.bytes <= heaviest->bytes) continue;
            if (StepRecord* candidate = leastMissed(track.steps.records)) {
                heaviest = &track;
                victim = candidate;
            }
        }
        if (victim == nullptr) return;
        heaviest->bytes -= victim->snapshot->bytes();
        victim->snapshot.reset();
    }
}

}  // namespace maquette
