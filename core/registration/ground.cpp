#include "core/registration/ground.h"

#include <algorithm>

#include "core/base/statistics.h"

namespace maquette::registration {

Ground::Ground(const std::vector<Vec3f>& normals) {
    constexpr int kTrials = 64;  // A direction that a third of the surface faces is then tried many times.
    for (const Vec3f trial : thinned(normals, kTrials)) {
        Ground other;
        other.normal = trial;
        other.share = float(std::ranges::count_if(normals, [&](Vec3f n) { return other.holds(n); })) /
                      float(normals.size());
        if (other.share > share) *this = other;
    }
}

bool Ground::holds(Vec3f pointNormal) const {
    constexpr float kLeastCosine = 0.94f;  // 20°, for the noise of the normals.
    return dot(normal, pointNormal) > kLeastCosine;
}

float Ground::keptShare() const {
    // Of what is kept: as much as each of a corner's three planes has.
    constexpr float kMostShare = 1.0f / 3;
    constexpr float kLeastKept = 0.05f;  // What little stands out of a bare floor is mostly noise.
    if (share <= kMostShare) return 1;
    return maxOf(kLeastKept, kMostShare / (1 - kMostShare) * (1 - share) / share);
}

}  // namespace maquette::registration
