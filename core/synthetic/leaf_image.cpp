#include "core/synthetic/leaf_image.h"

#include "core/base/random.h"

namespace maquette::synthetic {
namespace {

constexpr float kSmallestRadius = 2, kLargestRadius = 80;
constexpr int kPixelsPerLeaf = 40;

/// An ellipse or a rectangle whose brightness slopes.
struct Leaf {
    Vec2f centre, axis, radii, slope;
    float brightness;
    bool round;

    /// Roughly, and negative inside.
    [[nodiscard]] float distance(Vec2f offset) const {
        const Vec2f local{std::abs(dot(offset, axis)), std::abs(offset.y * axis.x - offset.x * axis.y)};
        if (!round) return maxOf(local.x - radii.x, local.y - radii.y);
        return (norm(Vec2f{local.x / radii.x, local.y / radii.y}) - 1) * radii.y;
    }
};

Leaf randomLeaf(Random& random, Vec2f size) {
    // A density that falls with the cube of the radius looks the same at every zoom.
    const float radius = minOf(kSmallestRadius / std::sqrt(1 - random.uniform()), kLargestRadius);
    const float angle = random.uniform(0, float(kPi));
    return {.centre = {random.uniform(-0.5f, 1.5f) * size.x, random.uniform(-0.5f, 1.5f) * size.y},
            .axis = {std::cos(angle), std::sin(angle)},
            .radii = {1.5f * radius, radius * random.uniform(0.4f, 1.5f)},
            .slope = Vec2f{random.normal(), random.normal()} * (8 / radius),
            .brightness = random.uniform(20, 235),
            .round = random.below(2) == 0};
}

Vec2f mapped(const Mat3f& affine, Vec2f point) {
    const Vec3f result = affine * homogeneous(point);
    return {result.x, result.y};
}

void paint(const Leaf& leaf, const Mat3f& imageFromPicture, Image<float>& canvas) {
    const Mat3f pictureFromImage = inverse(imageFromPicture);
    const float zoom = std::sqrt(std::abs(determinant(imageFromPicture)));
    const Vec2f centre = mapped(imageFromPicture, leaf.centre);
    const float reach = 1.5f * zoom * norm(leaf.radii) + 2;
    const int left = maxOf(0, int(centre.x - reach)), right = minOf(canvas.width, int(centre.x + reach));
    const int top = maxOf(0, int(centre.y - reach)), bottom = minOf(canvas.height, int(centre.y + reach));
    for (int y = top; y < bottom; ++y)
        for (int x = left; x < right; ++x) {
            const Vec2f offset = mapped(pictureFromImage, {float(x) + 0.5f, float(y) + 0.5f}) - leaf.centre;
            const float coverage = clampTo(0.5f - 0.7f * zoom * leaf.distance(offset), 0.0f, 1.0f);
            canvas(x, y) += coverage * (leaf.brightness + dot(leaf.slope, offset) - canvas(x, y));
        }
}

}  // namespace

Image<std::uint8_t> drawLeafImage(const LeafImageOptions& options) {
    Image<float> canvas(options.width, options.height, 128);
    Random shapes(options.seed), noise(options.seed, options.noiseSeed, 1);
    for (int i = 0; i < 4 * options.width * options.height / kPixelsPerLeaf; ++i)
        paint(randomLeaf(shapes, {float(options.width), float(options.height)}), options.imageFromPicture,
              canvas);
    Image<std::uint8_t> image(options.width, options.height);
    for (std::size_t i = 0; i < image.pixels.size(); ++i)
        image.pixels[i] = std::uint8_t(
            std::lround(clampTo(canvas.pixels[i] + options.noise * noise.normal(), 0.0f, 255.0f)));
    return image;
}

Mat3f affineAboutMiddle(int width, int height, float angle, float zoom, float stretch) {
    const float c = zoom * std::cos(angle), s = zoom * std::sin(angle);
    const Vec2f middle{0.5f * float(width), 0.5f * float(height)};
    Mat3f affine{{{c * stretch, -s, 0}, {s * stretch, c, 0}, {0, 0, 1}}};
    const Vec2f shift = middle - mapped(affine, middle);
    affine(0, 2) = shift.x;
    affine(1, 2) = shift.y;
    return affine;
}

}  // namespace maquette::synthetic
