#pragma once

#include "core/align/pairs.h"
#include "core/base/similarity.h"
#include "core/registration/capture.h"

namespace maquette::registration {

/// Two captures, and a pose between their own frames.
struct Link {
    int source = 0, target = 0;
    Similarity targetFromSource;

    [[nodiscard]] Link reversed() const { return {target, source, inverse(targetFromSource)}; }
};

/// What a job's samples found, in the target's frame.
using Pairs = std::vector<align::Pairing>;

/// The captures, and the measurements between them.
struct Captures {
    Backend& backend;
    std::vector<Capture> all;

    Capture& operator[](int index) { return all[index]; }
    const Capture& operator[](int index) const { return all[index]; }

    [[nodiscard]] bool isSourceSmaller(const Link& link) const;
    /// Whether the link's scale is a ratio of units, which ICP must leave alone.
    [[nodiscard]] bool areMeasured(const Link& link) const;
    /// The length that a link's distances are derived from, in the target's unit: the smaller capture's own
    /// cell, unless the other is too coarse for that.
    [[nodiscard]] float cellOf(const Link& link) const;
    /// About how far apart two poses put the source's points, in the target's unit.
    [[nodiscard]] double travel(const Link& link, const Similarity& other) const;

    /// `cell` comes from `cellOf`. The job's reach and scale are left to be set.
    [[nodiscard]] align::PairJob jobFor(const Link& link, float cell, Grid grid, int samples);
    [[nodiscard]] std::vector<Pairs> run(const std::vector<align::PairJob>& jobs) const;
    /// A snapshot of the kind "icp" with the samples of all the jobs, each moved by its entry of the poses.
    [[nodiscard]] std::shared_ptr<Snapshot> trace(const std::vector<align::PairJob>& jobs,
                                                  const std::vector<Similarity>& shownFromTarget) const;
};

}  // namespace maquette::registration
