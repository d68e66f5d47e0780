#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "core/base/vec.h"

namespace maquette::mend {

/// The faces around each vertex.
class Links {
public:
    /// One face, with the vertices that follow this one in it.
    struct Corner {
        int face, next, last;
    };

    Links(std::size_t vertexCount, const std::vector<Vec3i>& faces)
        : starts_(vertexCount + 2), corners_(3 * faces.size()) {
        for (const Vec3i face : faces)
            for (int k = 0; k < 3; ++k) ++starts_[face[k] + 2];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (int i = 0; i < int(faces.size()); ++i)
            for (int k = 0; k < 3; ++k)
                corners_[starts_[faces[i][k] + 1]++] = {i, faces[i][(k + 1) % 3], faces[i][(k + 2) % 3]};
    }

    [[nodiscard]] std::span<const Corner> around(int vertex) const {
        return {corners_.data() + starts_[vertex], corners_.data() + starts_[vertex + 1]};
    }
    /// Whether a face runs from one to the other.
    [[nodiscard]] bool leads(int from, int to) const {
        return std::ranges::count(around(from), to, &Corner::next) > 0;
    }
    /// Where the edge from this vertex ends that a patch would have to supply; -1 away from a rim.
    [[nodiscard]] int nextOnRim(int vertex) const {
        for (const Corner& corner : around(vertex))
            if (!leads(vertex, corner.last)) return corner.last;
        return -1;
    }

private:
    std::vector<int> starts_;
    std::vector<Corner> corners_;
};

}  // namespace maquette::mend
