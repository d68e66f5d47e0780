#include "core/matching/estimate_geometry.h"
#include "core/matching/host_team.h"

namespace maquette {

void EstimateGeometries::runOnCpu() const {
    parallelFor(batch.tasks.size, [&](std::size_t pair) {
        std::vector<float> scratch(std::size_t{MatchColumns::kColumns} * kFittedMatches);
        estimatePair(HostTeam{}, *this, int(pair), scratch.data());
    });
}

}  // namespace maquette
