#pragma once

#include <algorithm>
#include <vector>

#include "core/base/vec.h"

namespace maquette {

/// At most `count` of the values, evenly spaced.
template <class T>
[[nodiscard]] std::vector<T> thinned(const std::vector<T>& values, std::size_t count) {
    if (values.size() <= count) return values;
    std::vector<T> sample(count);
    for (std::size_t i = 0; i < count; ++i) sample[i] = values[i * values.size() / count];
    return sample;
}

/// The value that `share` of the others lie below; 0 if there are none.
template <class T>
[[nodiscard]] T quantile(std::vector<T> values, double share) {
    if (values.empty()) return 0;
    const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * double(values.size() - 1));
    std::nth_element(values.begin(), at, values.end());
    return *at;
}

/// Of `valueOf(item)`.
template <class Item, class ValueOf>
[[nodiscard]] auto quantile(const std::vector<Item>& items, double share, const ValueOf& valueOf) {
    std::vector<decltype(valueOf(items.front()))> values(items.size());
    std::transform(items.begin(), items.end(), values.begin(), valueOf);
    return quantile(std::move(values), share);
}

template <class T>
[[nodiscard]] T median(std::vector<T> values) {
    return quantile(std::move(values), 0.5);
}

/// The median along each axis.
template <class T>
[[nodiscard]] Vec3<T> medianPoint(const std::vector<Vec3<T>>& points) {
    Vec3<T> middle;
    for (int axis = 0; axis < 3; ++axis)
        middle[axis] = quantile(points, 0.5, [axis](Vec3<T> point) { return point[axis]; });
    return middle;
}

/// The distance from `centre` that `share` of the points lie within.
template <class T>
[[nodiscard]] T radiusHolding(const std::vector<Vec3<T>>& points, Vec3<T> centre, double share) {
    return quantile(points, share, [centre](Vec3<T> point) { return norm(point - centre); });
}

}  // namespace maquette
