#pragma once

#include "core/base/launch.h"
#include "core/matching/ransac.h"

namespace maquette {

/// The team of ransac.h as one thread.
struct HostTeam {
    template <class Body>
    static void forEach(int count, const Body& body) {
        for (int i = 0; i < count; ++i) body(i);
    }

    template <class Total, class Body>
    static void sum(int count, Total&, const Body& body) {
        vectorised([&] { forEach(count, body); });
    }

    template <class Propose>
    static auto cheapest(const Propose& propose) {
        decltype(propose(0)) best;
        for (int i = 0; i < kRoundSize; ++i)
            if (const auto next = propose(i); next.cost < best.cost) best = next;
        return best;
    }

    template <class Function>
    static float alone(const Function& function) {
        float value = 0;
        vectorised([&] { value = function(); });
        return value;
    }
};

}  // namespace maquette
