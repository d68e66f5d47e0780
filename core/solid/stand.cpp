#include "core/solid/stand.h"

#include "core/align/normal_kernels.h"
#include "core/base/directions.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/statistics.h"
#include "core/mend/links.h"
#include "core/mend/parts.h"
#include "core/proximity/even_samples.h"

namespace maquette::solid {
namespace {

/// A rim stands on a plane within this share of the mesh's size, since cameras seldom see the very foot.
constexpr float kBand = 0.025f;
/// The share of the vertices that may lie under the floor, as noise does.
constexpr double kSunkShare = 0.001;
/// A smaller opening, as a share of the area, is a hole and not a base.
constexpr double kLeastBase = 0.005;
/// A filled gap is more often a bare patch than a base, so it must be larger, and more so unless it lies
/// underneath, within 45°.
constexpr double kLeastFilledBase = 0.03, kLeastFilledSide = 0.08, kUnderneath = 0.7;
/// A dome's opening is half its area. What is more open is a relief if nearly all its rim is flat, and else a
/// sheet, which no floor should turn into a slab.
constexpr double kSheetOpening = 0.55, kSheetBase = 0.8;
/// A floor that leans less is level: the rim's jags tilt its plane by about as much.
constexpr float kLevelDegrees = 0.5f;
constexpr int kGuesses = 256, kSamples = 4000;
constexpr Vec3f kUp{0, 0, 1};

struct Edge {
    Vec3f from, to;
};

std::vector<Edge> rimOf(const Geometry& mesh) {
    constexpr std::size_t kGrain = 1 << 14;
    const mend::Links links(mesh.positions.size(), mesh.faces);
    std::vector<std::vector<Edge>> parts(ceilDiv(mesh.positions.size(), kGrain));
    parallelRanges(mesh.positions.size(), kGrain, [&](std::size_t begin, std::size_t end) {
        for (int vertex = int(begin); vertex < int(end); ++vertex)
            for (const mend::Links::Corner& corner : links.around(vertex))
                if (!links.leads(vertex, corner.last))
                    parts[begin / kGrain].push_back({mesh.positions[corner.last], mesh.positions[vertex]});
    });
    std::vector<Edge> rim;
    for (const std::vector<Edge>& part : parts) rim.insert(rim.end(), part.begin(), part.end());
    return rim;
}

float floorUnder(const std::vector<Vec3f>& points, Vec3f up) {
    return quantile(points, kSunkShare, [up](Vec3f point) { return dot(point, up); });
}

/// The part of the rim that lies on the floor, if a direction is up.
struct Footing {
    Vec3f up;
    float area = 0;  ///< That it surrounds.
    Mat3f scatter;

    /// Of two like openings, the lower one is the base.
    [[nodiscard]] float merit() const { return area * (2 + up.z); }
};

Footing footingOf(const std::vector<Edge>& rim, Vec3f up, float top) {
    std::vector<Edge> low;
    std::ranges::copy_if(rim, std::back_inserter(low),
                         [&](const Edge& edge) { return dot(edge.from, up) < top; });
    Vec3f middle;
    for (const Edge& edge : low) middle += edge.from / float(low.size());
    Footing footing{up};
    for (const auto& [from, to] : low) {
        footing.area += dot(cross(from - middle, to - middle), up) / 2;
        footing.scatter = footing.scatter + outer(from - middle, from - middle);
    }
    return footing;
}

/// Tries the planes through three points of the rim, and fits the best to all the rim that it bears.
Footing bestFooting(const std::vector<Edge>& rim, const std::vector<Vec3f>& samples, float band) {
    const auto tried = [&](Vec3f up) { return footingOf(rim, up, floorUnder(samples, up) + band); };
    std::vector<Footing> guesses(2 * std::size_t{kGuesses} + 1, tried(kUp));
    parallelFor(kGuesses, [&](std::size_t guess) {
        Random random(1, std::uint32_t(guess));
        Vec3f picked[3];
        for (Vec3f& point : picked) point = rim[random.below(int(rim.size()))].from;
        const Vec3f up = normalized(cross(picked[1] - picked[0], picked[2] - picked[0]));
        guesses[2 * guess + 1] = tried(up);
        guesses[2 * guess + 2] = tried(-up);
    });
    Footing best = *std::ranges::max_element(guesses, {}, &Footing::merit);
    // A fitted plane is the more exact, so it is taken unless it loses much of the rim.
    constexpr float kAsGood = 0.8f;
    constexpr int kFits = 3;
    for (int round = 0; round < kFits; ++round) {
        const Vec3f normal = align::fitPlane(best.scatter).normal;
        const Footing fitted = tried(dot(normal, best.up) < 0 ? -normal : normal);
        if (fitted.area > kAsGood * best.area) best = fitted;
    }
    return best;
}

/// A mesh, or the part of it that was measured.
class Shell {
public:
    explicit Shell(const Geometry& mesh) : rim_(rimOf(mesh)) {
        Vec3d opening;
        std::vector<bool> isUsed(mesh.positions.size());
        for (const Vec3i face : mesh.faces) {
            const Vec3d own = mend::areaVectorOf(mesh.positions, face).as<double>() / 2;
            area_ += norm(own);
            opening += own;
            isUsed[face.x] = isUsed[face.y] = isUsed[face.z] = true;
        }
        for (std::size_t vertex = 0; vertex < isUsed.size(); ++vertex)
            if (isUsed[vertex]) points_.push_back(mesh.positions[vertex]);
        leastBase_ = norm(opening) > kSheetOpening * area_ ? kSheetBase * norm(opening) : kLeastBase * area_;
        if (!rim_.empty()) band_ = kBand * proximity::extentOf(points_).longestSide();
    }

    [[nodiscard]] double area() const { return area_; }

    [[nodiscard]] bool standsOnTheGround() const {
        const float low = floorUnder(points_, kUp);
        return low > -band_ && low < 2 * band_ &&
               footingOf(rim_, kUp, maxOf(low, 0.0f) + 2 * band_).area > leastBase_;
    }

    /// It has no area if none is large enough for a base.
    [[nodiscard]] Footing footing() const {
        const Footing best = rim_.empty() ? Footing{} : bestFooting(rim_, thinned(points_, kSamples), band_);
        return best.area > leastBase_ ? best : Footing{};
    }

    [[nodiscard]] Rigid3d standOn(const Footing& footing) const {
        const Vec3f up = footing.up.z > std::cos(radians(kLevelDegrees)) ? kUp : footing.up;
        const Vec3d z = normalized(up.as<double>());
        const Vec3d y = squareTo(z);
        return {{{cross(y, z), y, z}}, {0, 0, -floorUnder(points_, up)}};
    }

private:
    std::vector<Edge> rim_;
    std::vector<Vec3f> points_;
    double area_ = 0, leastBase_ = 0;
    float band_ = 0;
};

}  // namespace

Geometry measuredPartOf(const Geometry& mesh) {
    const std::vector<float>& deviations = mesh.deviations;
    Geometry part{.positions = mesh.positions};
    std::ranges::copy_if(mesh.faces, std::back_inserter(part.faces), [&](Vec3i face) {
        return deviations.empty() ||
               minOf(deviations[face.x], minOf(deviations[face.y], deviations[face.z])) >= 0;
    });
    if (part.faces.empty()) part.faces = mesh.faces;
    return part;
}

std::optional<Rigid3d> findStand(const Geometry& mesh, bool hasGround) {
    const Shell whole(mesh);
    if (hasGround && whole.standsOnTheGround()) return Rigid3d{};
    // The mesh may have closed its unseen underside with a bulge, which the floor should cut off.
    const Shell measured(measuredPartOf(mesh));
    if (hasGround && measured.standsOnTheGround()) return Rigid3d{};
    const Footing open = whole.footing(), filled = measured.footing();
    const double least = filled.up.z > kUnderneath ? kLeastFilledBase : kLeastFilledSide;
    if (filled.area > least * measured.area() && filled.area > 2 * open.area) return measured.standOn(filled);
    return open.area > 0 ? std::optional(whole.standOn(open)) : std::nullopt;
}

}  // namespace maquette::solid
