#pragma once

#include "core/align/pairs.h"

namespace maquette::align {

/// Pairs of scans from different groups that have landmarks of the same shape, those with most first. No two
/// scans are compared as such: the time grows as n log n with the landmarks of all.
[[nodiscard]] std::vector<ScanPair> lookalikes(const ScanSet& set, const std::vector<int>& groups, int seed);

}  // namespace maquette::align
