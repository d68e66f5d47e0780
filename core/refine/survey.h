#pragma once

#include "core/refine/photo.h"
#include "core/refine/work_mesh.h"

namespace maquette::refine {

/// For each photo, those that it is compared with, best first.
using Neighbours = std::vector<std::vector<int>>;

/// A small depth map of the mesh, which is enough to tell what a photo sees.
struct Glance {
    DepthView map;
    Vec3f centre;
    float focalPx = 0;  ///< Of the photo at full size.

    /// The width of a full-size pixel at the point, or 0 if the photo does not see it.
    MAQUETTE_HD float pixelAt(Vec3f point) const {
        const Vec3f p = map.cameraFromWorld * point;
        if (p.z <= 0) return 0;
        const Vec2f pixel = map.camera.project(p);
        if (!map.camera.contains(pixel)) return 0;
        const float nearest = map.depth(int(pixel.x), int(pixel.y));
        constexpr float kSlackPx = 4;  // In the map's pixel widths: a slanting surface varies within one.
        return nearest == 0 || p.z < nearest * (1 + kSlackPx / map.camera.fx) ? p.z / focalPx : 0;
    }
};

/// What the photos see of the mesh as it is at the start. It needs no tie points.
class Survey {
public:
    Survey(const WorkMesh& mesh, const std::vector<RefinePhoto>& photos);

    /// By viewing angle, scale and shared area.
    [[nodiscard]] Neighbours chooseNeighbours(int count) const;
    /// Sets `Trait::pixel`, and what follows from it, where it is 0.
    void measurePixels(WorkMesh& mesh) const;
    /// Requires measured pixels. In sharp photos an uncertain part is only hard to match, and gains from
    /// refinement, so no deviation counts for more than a few times the usual one.
    void boundDoubt(WorkMesh& mesh);

private:
    std::vector<DepthMap> maps_;
    Buffer<Glance> glances_;
    float mostDeviationPx_ = 0;
};

struct MeasurePixels {
    Span<const Glance> glances;
    Span<const Vec3f> positions;
    Span<Trait> traits;
    float mostDeviationPx;
    /// Faces grow once the deviation nears a pixel, since smaller ones could only follow the noise.
    static constexpr float kGrainDeviations = 1.2f;
    /// Sharp photos give deviations up to this, in pixels, and are believed in full. Soft ones give twice as
    /// much, and must count for little: hence the steep rise beyond.
    static constexpr float kSurePx = 0.65f;
    static constexpr float kDoubtPower = 5;
    static constexpr float kMostCoarseness = 6, kMostDoubt = 300;

    MAQUETTE_HD void operator()(int vertex) const {
        if (traits[vertex].pixel == 0) traits[vertex].pixel = pixelAt(vertex);
        Trait& trait = traits[vertex];
        const float deviationPx = minOf(std::abs(trait.deviation) / trait.pixel, mostDeviationPx);
        trait.coarseness = clampTo(kGrainDeviations * deviationPx, 1.0f, kMostCoarseness);
        trait.doubt = clampTo(std::pow(deviationPx / kSurePx, kDoubtPower), 1.0f, kMostDoubt);
    }

    MAQUETTE_HD float pixelAt(int vertex) const {
        float finest = 1e30f;
        for (int photo = 0; photo < glances.count(); ++photo)
            if (const float pixel = glances[photo].pixelAt(positions[vertex]); pixel > 0)
                finest = minOf(finest, pixel);
        if (finest == 1e30f) finest = unseenPixel(positions[vertex]);
        return maxOf(finest, 1e-5f * norm(positions[vertex]) + 1e-12f);  // Floats resolve no less.
    }

    /// What no photo sees can do with larger faces.
    MAQUETTE_HD float unseenPixel(Vec3f point) const {
        float sum = 0;
        for (int photo = 0; photo < glances.count(); ++photo)
            sum += norm(point - glances[photo].centre) / glances[photo].focalPx;
        return 2 * sum / float(glances.count());
    }
};

/// How much of the photo `y` the photo `x` helps to measure, from 0 to 1.
struct RatePairs {
    static constexpr int kSamples = 24;  ///< Along each side.
    Span<const Glance> glances;
    ImageView<float> worths;

    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr float kHarmlessScale = 1.4f;  // Photos whose pixels differ more in size match badly.
        const Glance &own = glances[y], &other = glances[x];
        float sum = 0;
        for (int i = 0; i < kSamples * kSamples; ++i) {
            const int column = (2 * (i % kSamples) + 1) * own.map.camera.width / (2 * kSamples);
            const int row = (2 * (i / kSamples) + 1) * own.map.camera.height / (2 * kSamples);
            const float z = own.map.depth(column, row);
            if (z == 0) continue;
            const Vec3f ray =
                transposedTimes(own.map.cameraFromWorld.rotation, own.map.camera.ray(column, row));
            const Vec3f point = own.centre + ray * z;
            const float scale = other.pixelAt(point) * own.focalPx / z;
            if (scale == 0) continue;
            const float chord = norm(normalized(ray) - normalized(point - other.centre));
            sum +=
                worthOfAngle(degrees(chord)) * square(minOf(1.0f, kHarmlessScale * minOf(scale, 1 / scale)));
        }
        worths(x, y) = sum / (kSamples * kSamples);
    }

    /// Narrow angles measure little, and wide ones see another side. The chord stands in for the angle.
    static MAQUETTE_HD float worthOfAngle(float angleDegrees) {
        constexpr float kNarrowest = 2.5f, kBestFrom = 15, kBestTo = 30, kWidest = 50;
        return angleDegrees < kNarrowest
                   ? 0
                   : clampTo(minOf(angleDegrees / kBestFrom, (kWidest - angleDegrees) / (kWidest - kBestTo)),
                             0.0f, 1.0f);
    }
};

}  // namespace maquette::refine
