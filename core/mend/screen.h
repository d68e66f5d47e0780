#pragma once

#include <limits>

#include "core/base/geometry.h"
#include "core/base/image.h"
#include "core/base/parallel.h"

namespace maquette::mend {

inline constexpr std::size_t kGrain = 1 << 14;

/// Calls `body(i)` on the host's threads, for work that is small per index.
template <class Body>
void forAll(std::size_t count, const Body& body) {
    parallelRanges(count, kGrain, [&body](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) body(i);
    });
}

/// A mesh as some viewer sees it. Unlike `rasterise` it takes any projection, parallel and wide ones too.
class Screen {
public:
    /// `project` gives a position's pixel and its depth, or `kOutOfView`.
    template <class Project>
    Screen(const std::vector<Vec3f>& positions, Vec2i size, const Project& project)
        : size_(size), points_(std::allocator<Vec3f>().allocate(positions.size()), Free{positions.size()}) {
        forAll(positions.size(), [&](std::size_t i) { points_[i] = project(positions[i]); });
    }

    static constexpr float kNoDepth = std::numeric_limits<float>::infinity();
    static constexpr Vec3f kOutOfView{NAN, NAN, NAN};

    /// Finds the nearest depth at each pixel. Faces wider than `widestPx` are left out.
    void draw(const std::vector<Vec3i>& faces, float widestPx = kNoDepth);

    [[nodiscard]] Vec3f at(int vertex) const { return points_[vertex]; }
    [[nodiscard]] Vec3f centreOf(Vec3i face) const { return (at(face.x) + at(face.y) + at(face.z)) / 3; }
    [[nodiscard]] bool holds(Vec3f p) const {
        return p.x >= 0 && p.y >= 0 && p.x < float(size_.x) && p.y < float(size_.y);
    }
    /// Whether what was drawn lies more than `slack` before a point that the screen holds.
    [[nodiscard]] bool hides(Vec3f point, float slack) const;
    [[nodiscard]] const Image<float>& depths() const { return depths_; }

private:
    struct Free {
        std::size_t count;
        void operator()(Vec3f* points) const { std::allocator<Vec3f>().deallocate(points, count); }
    };
    void drawFace(Vec3f a, Vec3f b, Vec3f c, float widestPx);

    Vec2i size_;
    std::unique_ptr<Vec3f[], Free> points_;  ///< Not a vector, which one thread would have to clear.
    Image<float> depths_;
};

}  // namespace maquette::mend
