#pragma once

#include <vector>

#include "core/base/vec.h"

// A checksum finds damage, but a stranger's project can hold anything under a right one. So a stored result's
// indices and sizes are checked as it is read.
namespace maquette {

/// Throws the Error `damaged_result` unless the condition holds.
void requireSound(bool condition);

[[nodiscard]] inline bool isIndex(int index, std::size_t count) {
    return index >= 0 && std::size_t(index) < count;
}

void requireSound(const std::vector<Vec3i>& faces, std::size_t vertexCount);

}  // namespace maquette
