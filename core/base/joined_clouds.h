#pragma once

#include "core/base/geometry.h"

namespace maquette {

/// Fills `target` with that array of each part in turn.
template <class T>
void joinArrays(Backend& backend, const std::vector<DeviceCloud>& parts, Buffer<T> DeviceCloud::*array,
                Span<T> target) {
    for (const DeviceCloud& part : parts) {
        backend.copy(target.data, (part.*array).span().data, (part.*array).bytes());
        target.data += (part.*array).size();
    }
}

/// Requires that all parts have deviations, or none.
[[nodiscard]] inline DeviceCloud joinedClouds(Backend& backend, const std::vector<DeviceCloud>& parts) {
    const auto joined = [&]<class T>(Buffer<T> DeviceCloud::*array) {
        std::size_t count = 0;
        for (const DeviceCloud& part : parts) count += (part.*array).size();
        Buffer<T> all(backend, count);
        joinArrays(backend, parts, array, all.span());
        return all;
    };
    return {joined(&DeviceCloud::positions), joined(&DeviceCloud::normals),
            joined(&DeviceCloud::colors),    joined(&DeviceCloud::footprints),
            joined(&DeviceCloud::weights),   joined(&DeviceCloud::deviations)};
}

}  // namespace maquette
