#include "core/surface/packing.h"

#include "core/base/launch.h"

namespace maquette::surface {

Runs findRuns(Backend& backend, Span<const Key> sortedKeys) {
    Slots slots(backend, sortedKeys.count());
    forEach(backend, sortedKeys.count(), MarkRuns{sortedKeys, slots});
    const int count = slots.settle();
    Runs runs{Buffer<Key>(backend, count), Buffer<int>(backend, count + 1)};
    forEach(backend, sortedKeys.count() + 1, ListRuns{sortedKeys, slots, runs.keys, runs.starts});
    return runs;
}

}  // namespace maquette::surface
