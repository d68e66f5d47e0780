#include "core/surface/sightings.h"

#include "core/base/launch.h"

namespace maquette::surface {

Buffer<int> chooseViews(Backend& backend, Span<const DepthView> views, Span<const Vec3f> points,
                        Span<const std::uint32_t> order, int groupPoints) {
    if (views.empty()) return {};
    const int groups = ceilDiv(order.empty() ? points.count() : order.count(), groupPoints);
    Buffer<int> chosen(backend, std::size_t(groups) * kGroupViews);
    forEach(backend, groups, ChooseViews{views, points, order, groupPoints, chosen});
    return chosen;
}

}  // namespace maquette::surface
