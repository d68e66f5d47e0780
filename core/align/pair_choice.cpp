#include "core/align/pair_choice.h"

#include <algorithm>

#include "core/align/likeness.h"

namespace maquette::align {

PairChoice::PairChoice(const ScanSet& set, const std::vector<ScanPair>& given) : set_(set) {
    const int count = int(set.scans.size());
    for (int scan = 0; scan < count; ++scan)
        if (set.scans[scan].usable()) usable_.push_back(scan);
    const auto add = [&](ScanPair pair) {
        if (pair.source != pair.target && set.scans[pair.source].usable() && set.scans[pair.target].usable())
            queue_.push_back(pair);
    };
    const bool isFew = usable_.size() <= kFewScans;
    if (!isFew) std::ranges::for_each(given, add);
    given_.insert(given.begin(), given.end());
    // Neighbours in the list come first, since they often overlap.
    for (int gap = 1; gap < (isFew ? count : 2); ++gap)
        for (int target = 0; target + gap < count; ++target) add({target + gap, target});
}

std::optional<ScanPair> PairChoice::next(const std::vector<int>& groups) {
    const std::size_t count = usable_.size();
    const bool isFew = count <= kFewScans;
    const std::size_t most = count * (minOf(count, kFewScans) - 1) / 2 + (isFew ? 0 : given_.size());
    const auto groupCount = std::ranges::count_if(usable_, [&](int scan) { return groups[scan] == scan; });
    while (searched_.size() < most) {
        if (queue_.empty() && !isFew && groupCount > 1) queueLookalikes(groups);
        if (queue_.empty()) break;
        const ScanPair pair = queue_.front();
        queue_.pop_front();
        const bool isTied = !isFew && groups[pair.source] == groups[pair.target] && !given_.contains(pair);
        if (isTied || !searched_.insert(pair).second) continue;
        progress_ = maxOf(float(searched_.size()) / float(most + 1),
                          isFew ? 0 : 1 - float(groupCount) / float(count));
        return pair;
    }
    return std::nullopt;
}

/// Each scan names the likest in another group that it has not been searched with.
void PairChoice::queueLookalikes(const std::vector<int>& groups) {
    std::vector<bool> hasNamed(groups.size());
    for (const ScanPair& pair : lookalikes(set_, groups, round_++)) {
        if (searched_.contains(pair) || (hasNamed[pair.source] && hasNamed[pair.target])) continue;
        hasNamed[pair.source] = hasNamed[pair.target] = true;
        queue_.push_back(pair);
    }
}

}  // namespace maquette::align
