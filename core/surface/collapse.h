#pragma once

#include "core/base/launch.h"
#include "core/surface/collapse_kernels.h"

namespace maquette::surface {

/// Collapses the edges that win within `rounds`; collapse_kernels.h says what a rule is. The faces that
/// vanish become `noFace()`, and `fans` is out of date afterwards.
template <class Rule>
void collapseEdges(Backend& backend, const Rule& rule, Fans fans, int vertexCount, int rounds,
                   Span<Vec3i> faces) {
    Buffer<Bid> bids(backend, vertexCount);
    Buffer<unsigned> claims(backend, std::size_t(rounds) * vertexCount);
    claims.fillBytes(0xff);
    const auto claimsOf = [&](int round) {
        return round < rounds ? claims.span().subspan(std::size_t(round) * vertexCount, vertexCount)
                              : Span<unsigned>();
    };
    forEach(backend, vertexCount, PlaceBids<Rule>{rule, bids, claimsOf(0)});
    for (int round = 0; round < rounds; ++round)
        forEach(backend, vertexCount,
                DecideBids<Rule>{rule, fans, claimsOf(round), bids, claimsOf(round + 1)});
    forEach(backend, vertexCount, ApplyCollapses<Rule>{rule, fans, bids, faces});
}

}  // namespace maquette::surface
