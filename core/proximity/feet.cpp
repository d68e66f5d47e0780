#include "core/proximity/feet.h"

#include "core/base/launch.h"

namespace maquette::proximity {

std::vector<Foot> feetOf(Backend& backend, const ShapeTree& tree, const std::vector<Vec3f>& points) {
    const Buffer<Vec3f> queries(backend, points);
    Buffer<Foot> feet(backend, points.size());
    forEach(backend, queries.count(), FindFeet{tree.view(), queries, feet});
    return feet.download();
}

}  // namespace maquette::proximity
