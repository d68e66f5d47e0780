#pragma once

#include <optional>

#include "core/base/image.h"
#include "core/splat/loss_kernels.h"

namespace maquette::splat {

/// Compares a picture of the splats with a photo, whose masked pixels count for nothing.
class PhotoLoss {
public:
    explicit PhotoLoss(Backend& backend) : backend_(backend), total_(backend, 1) {}

    void measure(const PicturePair& pair);

    /// For `SplatPainter::takeBack`. The loss is the sum over the pixels, not their mean.
    [[nodiscard]] ImageView<const Vec4f> gradient() const { return gradient_.view(); }
    [[nodiscard]] const Buffer<SumLoss::Sum>& total() const { return total_; }

private:
    Backend& backend_;
    DeviceImage<Vec4f> maps_, gradient_;
    Buffer<SumLoss::Sum> total_;
};

/// In decibels, over the photo's pixels that are not masked. Nothing if all are.
[[nodiscard]] std::optional<double> psnrOf(const DeviceImage<Rgba8>& drawn, const DeviceImage<Rgba8>& photo);

}  // namespace maquette::splat
