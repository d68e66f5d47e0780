#include "core/base/snapshot.h"

namespace maquette {

const SnapshotArray* Snapshot::find(const std::string& name) const {
    const auto found = arrays.find(name);
    return found == arrays.end() ? nullptr : &found->second;
}

std::size_t Snapshot::bytes() const {
    std::size_t total = 0;
    for (const auto& [name, array] : arrays) total += array.bytes.size();
    return total;
}

SnapshotArray& Snapshot::makeArray(Backend& backend, const std::string& name, int elementBytes,
                                   std::size_t count, int height) {
    const int width = height > 0 ? int(count / height) : 0;
    return arrays[name] = {elementBytes, width, height, Buffer<std::byte>(backend, count * elementBytes)};
}

}  // namespace maquette
