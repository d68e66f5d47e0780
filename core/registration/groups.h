#pragma once

#include "core/align/assembly.h"
#include "core/registration/judge.h"

namespace maquette::registration {

/// Captures that have been put together.
struct Groups {
    std::vector<int> groupOf;  ///< For each capture, the first capture of its group.
    /// A group has the frame of its anchor. The scales between its measured captures are ratios of units.
    std::vector<Similarity> groupFromCapture;

    explicit Groups(int captureCount);
    [[nodiscard]] std::vector<int> members(int group) const { return align::membersOf(groupOf, group); }
    /// The group's first measured capture, or else its first.
    [[nodiscard]] int anchorOf(const Captures& captures, int group) const;
    [[nodiscard]] Link linkOf(int source, int target) const;
};

/// Joins groups by the best of the credible candidates first, unless their other captures would then clash or
/// their units contradict each other.
[[nodiscard]] Groups assemble(Captures& captures, std::vector<Candidate> candidates,
                              const RegisterOptions& options);

}  // namespace maquette::registration
