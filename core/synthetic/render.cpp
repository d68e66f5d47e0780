#include "core/synthetic/render.h"

#include "core/base/parallel.h"

namespace maquette::synthetic {
namespace {

constexpr double kLift = 1e-6;  ///< Starts a shadow ray clear of its own surface.

struct Ball {
    Vec3d centre;
    double radius = 0;

    /// Whether a cone about a unit direction, with the given tangent of its half angle, may touch the ball.
    [[nodiscard]] bool meets(const Ray& axis, double spread) const {
        const Vec3d offset = centre - axis.origin;
        const double along = dot(offset, axis.direction);
        return along > -radius &&
               squaredNorm(offset) - along * along < square(radius + spread * (along + 2 * radius));
    }
};

struct Hit {
    int solid = -1;
    Crossing crossing;
    Vec3d point;
    bool lit = false;

    /// Whether no edge of a solid or of a shadow lies between two neighbouring hits.
    [[nodiscard]] bool continues(const Hit& other) const {
        return solid == other.solid && lit == other.lit &&
               (solid < 0 || dot(crossing.normal, other.crossing.normal) > 0.9);
    }
};

/// Renders one square of pixels, against only the solids that can appear in it.
class TileRenderer {
public:
    static constexpr int kSide = 24;

    TileRenderer(const Scene& scene, const std::vector<Ball>& bounds, const Camera& camera, Vec2i corner)
        : scene_(scene),
          bounds_(bounds),
          camera_(camera),
          eye_(camera.cameraFromWorld.centre()),
          light_(normalized(scene.towardsLight)),
          corner_(corner) {
        const Vec2d low = corner.as<double>() - Vec2d{2, 2};
        constexpr double kSpan = kSide + 4;
        const Vec3d axis = normalized(direction(low + Vec2d{kSpan, kSpan} / 2));
        double spread = 0;
        for (const Vec2d offset : {Vec2d{0, 0}, {kSpan, 0}, {0, kSpan}, {kSpan, kSpan}}) {
            const Vec3d side = direction(low + offset);
            spread = maxOf(spread, norm(cross(side, axis)) / dot(side, axis));
        }
        const double travel = norm(camera.lens.eyeAt(0));
        for (int i = 0; i < int(bounds.size()); ++i)
            if (Ball{bounds[i].centre, bounds[i].radius + travel}.meets({eye_, axis}, spread))
                candidates_.push_back(i);
    }

    void renderInto(Rendering& rendering) const {
        const bool colored = !rendering.color.pixels.empty();
        Image<Hit> hits(kSide + 2, kSide + 2);  // With a border, for finding edges.
        for (int y = 0; y < hits.height; ++y)
            for (int x = 0; x < hits.width; ++x)
                hits(x, y) = trace({corner_.x + x - 0.5, corner_.y + y - 0.5}, colored);
        const int columns = minOf(kSide, camera_.lens.width - corner_.x);
        for (int y = 0; y < minOf(kSide, camera_.lens.height - corner_.y); ++y) {
            for (int x = 0; x < columns; ++x) {
                const Hit& hit = hits(x + 1, y + 1);
                const Vec2i pixel = corner_ + Vec2i{x, y};
                rendering.depth(pixel.x, pixel.y) = float(hit.crossing.along);
                rendering.normals(pixel.x, pixel.y) = hit.crossing.normal.as<float>();
                if (!colored) continue;
                const bool smooth = hit.continues(hits(x, y + 1)) && hit.continues(hits(x + 2, y + 1)) &&
                                    hit.continues(hits(x + 1, y)) && hit.continues(hits(x + 1, y + 2));
                const Vec3f color = smooth ? shade(hit) : supersample(pixel);
                rendering.color(pixel.x, pixel.y) = {byteOf(color.x), byteOf(color.y), byteOf(color.z)};
            }
        }
    }

private:
    static std::uint8_t byteOf(float value) { return std::uint8_t(clampTo(value * 256, 0.0f, 255.0f)); }

    /// Scaled to a z of 1 in the camera's frame, so that the way along it is a depth.
    Vec3d direction(Vec2d pixel) const {
        return transposedTimes(camera_.cameraFromWorld.rotation, homogeneous(camera_.lens.unproject(pixel)));
    }

    Hit trace(Vec2d pixel, bool withShadow) const {
        Hit hit;
        if (candidates_.empty()) return hit;
        const Ray ray{eye_ + transposedTimes(camera_.cameraFromWorld.rotation, camera_.lens.eyeAt(pixel.y)),
                      direction(pixel)};
        for (const int solid : candidates_) {
            const std::optional<Crossing> crossing = enter(scene_.solids[solid].shape, ray);
            if (crossing && (hit.solid < 0 || crossing->along < hit.crossing.along)) hit = {solid, *crossing};
        }
        hit.point = ray.origin + ray.direction * hit.crossing.along;
        hit.lit = withShadow && dot(hit.crossing.normal, light_) > 0 && seesLight(hit);
        return hit;
    }

    bool seesLight(const Hit& hit) const {
        const Ray ray{hit.point + hit.crossing.normal * kLift, light_};
        for (int i = 0; i < int(bounds_.size()); ++i)
            if (i != hit.solid && bounds_[i].meets(ray, 0) && enter(scene_.solids[i].shape, ray))
                return false;
        return true;
    }

    Vec3f shade(const Hit& hit) const {
        if (hit.solid < 0) return scene_.backdrop;
        const Solid& solid = scene_.solids[hit.solid];
        const Vec3d normal = hit.crossing.normal;
        const double facing = maxOf(dot(normal, normalized(eye_ - hit.point)), 0.1);
        const double footprint = hit.crossing.along / (camera_.lens.fx * std::sqrt(facing));
        const Vec3f color = albedo(solid.material, solid.shape, hit.point, normal, float(footprint));
        const float sky = float(0.68 + 0.07 * normal.z + 0.05 * normal.x);
        const float sun = hit.lit ? float(0.42 * dot(normal, light_)) : 0;
        return {color.x * (0.96f * sky + 1.06f * sun), color.y * (sky + sun),
                color.z * (1.07f * sky + 0.86f * sun)};
    }

    /// Five samples, no two in one row or column.
    Vec3f supersample(Vec2i pixel) const {
        constexpr int kSamples = 5;
        Vec3f sum;
        for (int i = 0; i < kSamples; ++i) {
            const Vec2d offset{(i + 0.5) / kSamples, ((2 * i + 3) % kSamples + 0.5) / kSamples};
            sum += shade(trace(pixel.as<double>() + offset, true));
        }
        return sum / kSamples;
    }

    const Scene& scene_;
    const std::vector<Ball>& bounds_;
    const Camera& camera_;
    Vec3d eye_, light_;
    Vec2i corner_;
    std::vector<int> candidates_;
};

Rendering renderTiles(const Scene& scene, const Camera& camera, Image<Rgba8> color) {
    const int width = camera.lens.width, height = camera.lens.height;
    Rendering rendering{std::move(color), {width, height}, {width, height}};
    std::vector<Ball> bounds;
    for (const Solid& solid : scene.solids)
        bounds.push_back({solid.shape.shapeFromWorld.centre(), solid.shape.boundingRadius()});
    const int columns = ceilDiv(width, TileRenderer::kSide),
              tiles = columns * ceilDiv(height, TileRenderer::kSide);
    parallelFor(tiles, [&](std::size_t tile) {
        const Vec2i corner = Vec2i{int(tile) % columns, int(tile) / columns} * TileRenderer::kSide;
        TileRenderer(scene, bounds, camera, corner).renderInto(rendering);
    });
    return rendering;
}

}  // namespace

Rendering render(const Scene& scene, const Camera& camera) {
    return renderTiles(scene, camera, {camera.lens.width, camera.lens.height});
}

Rendering renderGeometry(const Scene& scene, const Camera& camera) {
    return renderTiles(scene, camera, {});
}

Rigid3d lookAt(Vec3d eye, Vec3d target) {
    const Vec3d forward = normalized(target - eye), right = normalized(cross(forward, Vec3d{0, 0, 1}));
    const Mat3d rotation{{right, cross(forward, right), forward}};
    return {rotation, -(rotation * eye)};
}

Lensd centredLens(int width, int height, double focalPx, double k1) {
    return {.fx = focalPx,
            .fy = focalPx,
            .cx = width / 2.0,
            .cy = height / 2.0,
            .k1 = k1,
            .width = width,
            .height = height,
            .model = k1 == 0 ? LensModel::SimplePinhole : LensModel::SimpleRadial};
}

}  // namespace maquette::synthetic
