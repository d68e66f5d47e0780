#include "core/bundle/patches.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace maquette::bundle {
namespace {

/// The observations' indices, listed by their camera or by their point.
class ObservationLists {
public:
    ObservationLists(const BundleProblem& problem, std::size_t count, int BundleObservation::*owner)
        : starts_(count + 1), items_(problem.observations.size()) {
        for (const BundleObservation& seen : problem.observations) ++starts_.at(seen.*owner);
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (int i = int(items_.size()) - 1; i >= 0; --i)
            items_[--starts_[problem.observations[i].*owner]] = i;
    }

    [[nodiscard]] std::span<int> of(int owner) {
        return {items_.begin() + starts_[owner], items_.begin() + starts_[owner + 1]};
    }

private:
    std::vector<int> starts_, items_;
};

/// For each camera, the first of its patch. Patches grow breadth first.
std::vector<int> patchesOf(const BundleProblem& problem, ObservationLists& byPoint, int mostCameras) {
    ObservationLists byCamera(problem, problem.cameras.size(), &BundleObservation::camera);
    std::vector<int> patchOf(problem.cameras.size(), -1), lastPatchAt(problem.points.size(), -1);
    for (int first = 0; first < int(patchOf.size()); ++first) {
        if (patchOf[first] >= 0) continue;
        std::vector<int> members{patchOf[first] = first};
        for (std::size_t next = 0; next < members.size() && int(members.size()) < mostCameras; ++next) {
            for (const int own : byCamera.of(members[next])) {
                const int point = problem.observations[own].point;
                if (std::exchange(lastPatchAt[point], first) == first) continue;
                for (const int other : byPoint.of(point)) {
                    const int camera = problem.observations[other].camera;
                    if (patchOf[camera] >= 0 || int(members.size()) == mostCameras) continue;
                    patchOf[camera] = first;
                    members.push_back(camera);
                }
            }
        }
    }
    return patchOf;
}

}  // namespace

BundleProblem inPatches(const BundleProblem& problem, int mostCameras) {
    ObservationLists byPoint(problem, problem.points.size(), &BundleObservation::point);
    const std::vector<int> patches = patchesOf(problem, byPoint, mostCameras);
    const auto patchOf = [&](int observation) { return patches[problem.observations[observation].camera]; };
    BundleProblem parted{
        .lenses = problem.lenses, .cameras = problem.cameras, .cameraPriors = problem.cameraPriors};
    parted.observations.reserve(problem.observations.size());
    for (int point = 0; point < int(problem.points.size()); ++point) {
        const std::span<int> track = byPoint.of(point);
        std::ranges::sort(track, {}, patchOf);
        for (std::size_t begin = 0, end = 0; begin < track.size(); begin = end) {
            while (end < track.size() && patchOf(track[end]) == patchOf(track[begin])) ++end;
            if (end - begin < 2) continue;
            for (const int observation : track.subspan(begin, end - begin))
                parted.observations.emplace_back(problem.observations[observation]).point =
                    int(parted.points.size());
            parted.points.push_back(problem.points[point]);
        }
    }
    return parted;
}

}  // namespace maquette::bundle
