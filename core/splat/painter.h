#pragma once

#include "core/base/image.h"
#include "core/splat/draw_kernels.h"

namespace maquette {

/// Draws splats, and takes a loss's gradient back to them. It keeps its memory from one picture to the next.
class SplatPainter {
public:
    explicit SplatPainter(Backend& backend) : backend_(backend) {}

    /// It waits for the device once, to learn how much memory the tiles' lists need.
    void draw(const SplatSpans& scene, const SplatCamera& camera, Vec3f background = {});

    // The rest is about the last picture drawn.

    /// Red, green, blue, and the share that the background has in them.
    [[nodiscard]] ImageView<const Vec4f> image() const { return image_.view(); }
    /// Where half of the light is hidden, or 0 if it never is.
    [[nodiscard]] const DeviceImage<float>& depth() const { return depth_; }
    /// As a photo with that exposure would show it.
    [[nodiscard]] DeviceImage<Rgba8> developed(const SplatExposure& exposure = {}) const;
    /// The splats that reach into the frame, in no fixed order.
    [[nodiscard]] Span<const int> visible() const { return visible_.span().subspan(0, visibleCount_); }
    /// One for each splat.
    [[nodiscard]] Span<const splat::Sprite> sprites() const { return sprites_; }

    /// Adds to each splat's sums. `gradient` has the derivatives by red, green and blue, and 1 unless it is
    /// masked.
    void takeBack(ImageView<const Vec4f> gradient, Span<splat::SpriteSums> sums);

private:
    [[nodiscard]] splat::TileLists lists();

    Backend& backend_;
    Vec2i tiles_;
    Buffer<splat::Sprite> sprites_;
    Buffer<int> visible_;
    Buffer<splat::SpriteCounter> counters_;
    Buffer<Atomic64> starts_, keys_;
    std::size_t visibleCount_ = 0, keyCount_ = 0;
    DeviceImage<Vec4f> image_;
    DeviceImage<float> depth_;
};

}  // namespace maquette
