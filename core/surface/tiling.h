#pragma once

#include <cfloat>
#include <unordered_map>

#include "core/raster/face_runs.h"

// What the stages that work on a large scene in tiles have in common. See docs/methods.md.
namespace maquette {

/// 1 unless the scene's `size` exceeds `tileAbove`.
[[nodiscard]] int tileCountFor(std::size_t size, int tileAbove);

/// A box along the axes, without its upper sides. The outer tiles have no end.
struct TileBox {
    Vec3f low{-FLT_MAX, -FLT_MAX, -FLT_MAX}, high{FLT_MAX, FLT_MAX, FLT_MAX};

    MAQUETTE_HD bool contains(Vec3f p, float margin = 0) const {
        for (int axis = 0; axis < 3; ++axis)
            if (p[axis] < low[axis] - margin || p[axis] >= high[axis] + margin) return false;
        return true;
    }
};

/// A point that stands for the surface around it.
struct TileProbe {
    Vec3f position;
    float pixel = 0;  ///< The width of the pixels that measured it.
};

/// Halves space again and again, so that each tile holds as many probes.
class SceneTiles {
public:
    /// They find a camera whose frame holds a thousandth of a tile.
    static constexpr int kProbesPerTile = 4096;

    SceneTiles() = default;
    SceneTiles(std::vector<TileProbe> probes, int count);

    [[nodiscard]] int count() const { return int(tiles_.size()); }
    [[nodiscard]] const TileBox& box(int tile) const { return tiles_[tile].box; }
    [[nodiscard]] int tileOf(Vec3f point) const;
    /// Those that have some of the tile in their frame, and are near enough to tell anything about it.
    [[nodiscard]] std::vector<int> viewpointsOf(int tile, const std::vector<Viewpoint>& viewpoints) const;

private:
    struct Entry {
        TileBox box;
        std::vector<TileProbe> probes;
        int axis = 0;  ///< Of the cut that has this tile as the first of its upper half.
    };
    void divide(int first, int end, TileBox box, std::vector<TileProbe> probes);

    std::vector<Entry> tiles_ = std::vector<Entry>(1);
};

/// A tile's part of a mesh, without what its vertices hold.
struct TileFaces {
    std::vector<Vec3i> faces;
    std::vector<int> shared;           ///< The vertices that other tiles may have too.
    std::vector<std::uint64_t> names;  ///< For each of those; the same in every tile.

    /// Numbers the vertices in use from 0, and returns the number that each of them had.
    [[nodiscard]] std::vector<int> compact(std::size_t vertexCount);
};

/// The elements that have those numbers.
template <class T>
[[nodiscard]] std::vector<T> picked(const std::vector<T>& values, const std::vector<int>& numbers) {
    std::vector<T> result(numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) result[i] = values[numbers[i]];
    return result;
}

/// Makes one mesh of the tiles' parts, in which the vertices of one name are one.
class TileJoiner {
public:
    /// Takes a tile's faces. Its arrays of vertices follow, through `append`.
    void add(const TileFaces& tile, std::size_t vertexCount);
    /// Of a vertex that is shared, the first tile's element stays.
    template <class T>
    void append(std::vector<T>& whole, const std::vector<T>& ofTile) const {
        for (std::size_t i = 0; i < numbers_.size(); ++i)
            if (std::size_t(numbers_[i]) == whole.size()) whole.push_back(ofTile[i]);
    }
    /// In the whole, of a vertex of the last tile.
    [[nodiscard]] int numberOf(int vertex) const { return numbers_[vertex]; }
    [[nodiscard]] const std::vector<Vec3i>& faces() const { return faces_; }

private:
    std::unordered_map<std::uint64_t, int> named_;
    std::vector<int> numbers_;
    std::vector<Vec3i> faces_;
    int vertexCount_ = 0;
};

}  // namespace maquette
