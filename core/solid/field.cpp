#include "core/solid/field.h"

#include "core/base/launch.h"

namespace maquette::solid {

FieldLevel fillLevel(Backend& backend, const Winding& winding, const Lattice& lattice,
                     const FieldLevel& coarser, bool isLast) {
    // In each round the surface across a hole can move on by one node.
    constexpr int kMostRounds = 8;
    const int count = lattice.count();
    FieldLevel level{lattice, Buffer<float>(backend, count), Buffer<std::uint8_t>(backend, count)};
    forEach(backend, count,
            FillNodes{winding, lattice, coarser.lattice, coarser.values, coarser.flags, isLast, level.values,
                      level.flags});
    Buffer<unsigned> doubtful(backend, 1);
    for (int round = 0; round < kMostRounds; ++round) {
        doubtful.fillBytes(0);
        forEach(backend, count, MarkDoubtfulNodes{lattice, level.values, level.flags, doubtful});
        if (doubtful.downloadOne(0) == 0) break;
        forEach(backend, count, SettleNodes{winding, lattice, level.values, level.flags});
    }
    return level;
}

}  // namespace maquette::solid
