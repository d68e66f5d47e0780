#pragma once

#include "core/bundle/unknowns.h"

namespace maquette::bundle {

/// For each camera, in rising order, those with which it shares a point. It lists itself if it sees one
/// point twice. Cameras with nothing free are left out.
using Covisibility = std::vector<std::vector<int>>;

/// The same as a bit for each two cameras, which stays small where all see the same points.
class CovisibleBits {
public:
    CovisibleBits(Backend& backend, const Scene& scene);

    /// Of the pairs.
    [[nodiscard]] std::size_t count() const;
    [[nodiscard]] Covisibility lists() const;

private:
    int cameras_, wordsPerRow_;
    std::vector<unsigned> bits_;
};

/// Reverse Cuthill-McKee: an order of the cameras that keeps the reduced matrix near its diagonal.
[[nodiscard]] std::vector<int> bandedOrder(const Covisibility& covisibility);

/// For each row of the reduced matrix, its first entry that may not be zero.
[[nodiscard]] std::vector<int> firstColumns(const Covisibility& covisibility, const Unknowns& unknowns);

}  // namespace maquette::bundle
