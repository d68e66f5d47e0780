#pragma once

#include <deque>
#include <optional>
#include <set>

#include "core/align/pairs.h"

namespace maquette::align {

/// Says which pairs of scans to search. Of few scans these are all. Of many, they are the neighbours in the
/// list and then the scans that look most alike, until all are tied together or their share is spent.
class PairChoice {
public:
    /// The `given` pairs are always searched.
    PairChoice(const ScanSet& set, const std::vector<ScanPair>& given);

    /// Nothing at the end. Scans with the same entry in `groups` are firmly tied together already.
    [[nodiscard]] std::optional<ScanPair> next(const std::vector<int>& groups);
    /// From 0 to 1; it never falls.
    [[nodiscard]] float progress() const { return progress_; }

private:
    void queueLookalikes(const std::vector<int>& groups);

    const ScanSet& set_;
    std::vector<int> usable_;
    std::set<ScanPair> given_, searched_;
    std::deque<ScanPair> queue_;
    int round_ = 0;
    float progress_ = 0;
};

}  // namespace maquette::align
