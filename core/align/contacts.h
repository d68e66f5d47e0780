#pragma once

#include <set>

#include "core/align/assembly.h"

// Which of many placed scans are worth comparing, as their sketches tell it.
namespace maquette::align {

struct Contact {
    int source = 0, target = 0;  ///< Places in the two lists of scans.
    float overlap = 0;  ///< Roughly the share of the source that lies by the target and faces the same way.
};

/// The pairs of different scans that come near each other. All must be in one group.
[[nodiscard]] std::vector<Contact> contactsBetween(const ScanSet& set, const Assembly& assembly,
                                                   const std::vector<int>& sources,
                                                   const std::vector<int>& targets);

/// The pairs of a group's members that are refined jointly, as places in that list, each in both directions:
/// all, or among many those that joined the group, and a few more for each scan, which close the loops.
[[nodiscard]] std::set<ScanPair> partnersAmong(const ScanSet& set, const Assembly& assembly,
                                               const std::vector<int>& members);

}  // namespace maquette::align
