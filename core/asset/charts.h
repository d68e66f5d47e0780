#pragma once

#include <array>
#include <set>

#include "core/asset/flatten.h"

namespace maquette::asset {

/// Cuts a mesh into few charts, on the host. Parts that cannot be laid flat are halved, a generation in each
/// step; then neighbours are joined again wherever the two can be laid flat together.
class ChartCutter {
public:
    /// The mesh needs normals, and must outlive this.
    explicit ChartCutter(const Geometry& mesh);

    [[nodiscard]] bool finished() const { return uncut_.empty() && joinsLeft_ == 0; }
    void step();

    /// They have every face once it has finished.
    [[nodiscard]] const std::vector<FlatChart>& charts() const { return charts_; }
    /// For each face its chart, or -1 while it has none.
    [[nodiscard]] std::vector<int> chartOfFaces() const;

private:
    using Faces = std::vector<int>;

    [[nodiscard]] std::vector<Faces> halvesOf(const Faces& faces) const;
    void cut();
    void join();

    const Geometry& mesh_;
    std::vector<Vec3i> neighbours_;  ///< Across the edge that starts at each corner; -1 for none.
    std::vector<Faces> uncut_;       ///< Each is sorted.
    std::vector<FlatChart> charts_;
    /// Pairs that cannot be joined, each chart by its first face and its number of faces.
    std::set<std::array<std::size_t, 4>> refused_;
    int joinsLeft_;
};

}  // namespace maquette::asset
