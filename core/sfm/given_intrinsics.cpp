#include "core/sfm/given_intrinsics.h"

#include <fmt/core.h>

namespace maquette {
namespace {

/// The smallest step between usual image sizes, as from 1024 to 1280. A shifted lens or a rectified pair
/// moves the principal point that far along one axis only.
constexpr double kLeastFactor = 1.25;
/// A calibrated principal point lies within this share of the way from the centre to the border.
constexpr double kOffCentre = 0.08;
/// Beyond it, that much cannot tell a whole number from the next.
constexpr double kLargestWholeFactor = 6;

}  // namespace

std::optional<OtherImageSize> otherImageSizeOf(const Pinhole& camera) {
    const double alongX = 2.0 * camera.cx / camera.width, alongY = 2.0 * camera.cy / camera.height;
    const double low = minOf(alongX, alongY), high = maxOf(alongX, alongY);
    if (!(low > 0) || (low < kLeastFactor && high > 1 / kLeastFactor)) return std::nullopt;
    const double factor = std::sqrt(alongX * alongY), times = std::round(maxOf(factor, 1 / factor));
    const double whole = factor > 1 ? times : 1 / times;
    const bool isWhole =
        times <= kLargestWholeFactor && low > whole * (1 - kOffCentre) && high < whole * (1 + kOffCentre);
    return OtherImageSize{isWhole ? whole : factor, isWhole};
}

Error otherImageSizeError(const Pinhole& camera, const OtherImageSize& other, std::string subject) {
    const double factor = other.factor;
    return Error(
        {.code = "bad_intrinsics",
         .subject = std::move(subject),
         .cause =
             fmt::format("the principal point {:g},{:g} lies towards a corner of images of {}×{} pixels, "
                         "so the intrinsics seem to belong to images of about {:.0f}×{:.0f}",
                         camera.cx, camera.cy, camera.width, camera.height, 2 * camera.cx, 2 * camera.cy),
         .remedy = other.isWhole
                       ? fmt::format("If they are for {:g}×{:g}, set camera.intrinsics={:g},{:g},{:g},{:g}.",
                                     factor * camera.width, factor * camera.height, camera.fx / factor,
                                     camera.fy / factor, camera.cx / factor, camera.cy / factor)
                       : "Give fx,fy,cx,cy in pixels of these images."});
}

}  // namespace maquette
