#include "core/object/trimming.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/align/point_tree.h"
#include "core/align/thinning.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/mend/parts.h"
#include "core/object/sketch.h"
#include "core/surface/cut.h"

namespace maquette {
namespace {

enum class Place : std::uint8_t { Outside, Clear, AtSupport, Underside };

/// The rough model may lack a thin tip of this share of its size.
constexpr float kMargin = 0.15f;
/// The cosines of 60° and 135°.
constexpr float kFacesUp = 0.5f, kFacesDown = -0.7f;
/// To the middle of a neighbouring cell.
constexpr float kReachCells = 1.5f;

Place placeOf(Vec3f position, Vec3f normal, const std::vector<SupportPlane>& supports) {
    Place place = Place::Clear;
    for (const SupportPlane& plane : supports) {
        const float height = plane.heightOf(position), facing = dot(plane.normal, normal);
        if (height > plane.tolerance) continue;
        if (height < -plane.tolerance || facing > kFacesUp) return Place::Outside;
        place = facing < kFacesDown && place != Place::AtSupport ? Place::Underside : Place::AtSupport;
    }
    return place;
}

/// Those that are filled as a surface fills them. Strays, as along an outline, hang together too.
std::vector<Vec3f> filledAmong(const align::Thinned& cells, const std::vector<std::uint8_t>& isObject) {
    constexpr float kLeastFill = 0.25f;  // A surface that only clips a cell has a fuller one beside it.
    constexpr std::size_t kSample = 20'000;
    std::vector<int> own = cells.cellOfPoint;
    std::erase_if(own, [&](int cell) { return isObject[cell] == 0; });
    const float usual = quantile(thinned(own, kSample), 0.5, [&](int cell) { return cells.counts[cell]; });
    std::vector<Vec3f> filled;
    for (std::size_t cell = 0; cell < isObject.size(); ++cell)
        if (isObject[cell] != 0 && cells.counts[cell] >= kLeastFill * usual)
            filled.push_back(cells.positions[cell]);
    return filled;
}

/// Whether the surface at a steep point of a support goes on upwards into the body, as the object's foot
/// does. The support's own rim, or a fold in it, may be as near, but leads elsewhere.
bool isFoot(Vec3f position, Vec3f normal, const FoundObject& object, const align::PointTree& body) {
    return std::ranges::all_of(object.supports, [&](const SupportPlane& plane) {
        const float height = plane.heightOf(position), facing = dot(plane.normal, normal);
        if (height > plane.tolerance || facing < kFacesDown) return true;
        const Vec3f uphill = (plane.normal - normal * facing) / (1 - square(facing));
        return height > -object.cell && body.view().nearest(position + uphill * (plane.tolerance - height),
                                                            kReachCells * object.cell) >= 0;
    });
}

/// Whether it is a stray just over a support, as stereo leaves along the support's own outline.
bool isFringe(Vec3f position, const FoundObject& object, const align::PointTree& body) {
    // No higher than the support is rough: a hollow that few photos see into is as thinly measured.
    const auto isJustOver = [&](const SupportPlane& plane) {
        return plane.heightOf(position) < 2 * plane.tolerance;
    };
    return std::ranges::any_of(object.supports, isJustOver) &&
           body.view().nearest(position, kReachCells * object.cell) < 0;
}

}  // namespace

DeviceCloud objectPartOf(const DeviceCloud& cloud, const FoundObject& object, const object::DepthMaps& maps) {
    const std::vector<Vec3f> positions = cloud.positions.download(), normals = cloud.normals.download();
    const align::PointTree rough(object.points);
    const align::Box box = rough.boxes[1];
    const float margin = kMargin * norm(box.high - box.low);
    std::vector<Place> places(positions.size());
    parallelRanges(positions.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
        for (std::size_t point = begin; point < end; ++point)
            if (box.squaredDistance(positions[point]) < square(margin))
                places[point] = placeOf(positions[point], normals[point], object.supports);
    });

    // Noise on a support would link everything that stands on it, so the pieces are found above that.
    const auto links = [](Place place) { return place == Place::Clear || place == Place::Underside; };
    std::vector<Vec3f> linking;
    for (std::size_t point = 0; point < positions.size(); ++point)
        if (links(places[point])) linking.push_back(positions[point]);
    const align::Thinned cells = align::thin(linking, {}, object.cell);
    object::Members all(cells.positions.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<std::uint8_t> isObject(all.size());
    const std::vector<std::uint8_t> isFree = object::seenThrough(cells.positions, object.cell, maps);
    std::erase_if(all, [&](int cell) { return isFree[cell] != 0; });
    for (const object::Members& piece : object::piecesOf(cells.positions, all, object.cell)) {
        const auto isKnown = [&](int cell) {
            return rough.view().nearest(cells.positions[cell], object.cell) >= 0;
        };
        if (std::ranges::none_of(piece, isKnown)) continue;
        for (const int cell : piece) isObject[cell] = 1;
    }
    const std::vector<Vec3f> body = filledAmong(cells, isObject);
    if (body.empty())
        throw Error({.code = "no_object",
                     .subject = "object.isolate",
                     .cause = "the cloud has no points of the object",
                     .remedy = "Check the masks and the settings of depth, or set object.isolate=false.",
                     .fault = Fault::Job});

    const align::PointTree fine(body);
    std::vector<std::uint8_t> keep(positions.size());
    for (std::size_t point = 0, linked = 0; point < positions.size(); ++point) {
        if (links(places[point]))
            keep[point] =
                isObject[cells.cellOfPoint[linked++]] != 0 && !isFringe(positions[point], object, fine) ? 1
                                                                                                        : 0;
        if (places[point] == Place::AtSupport)
            keep[point] = isFoot(positions[point], normals[point], object, fine) ? 1 : 0;
    }
    return flaggedPart(cloud, keep);
}

DeviceMesh withoutApron(const DeviceMesh& mesh, float roughness) {
    constexpr float kLowShare = 0.6f;  // The roughness is an outer bound; a thin lip may dip into it.
    constexpr float kLiesFlat = 0.8f;  // The cosine of 37°: a foot is steeper.
    const std::vector<Vec3f> positions = mesh.positions.download(), normals = mesh.normals.download();
    std::vector<std::uint8_t> keep(positions.size());
    for (std::size_t vertex = 0; vertex < positions.size(); ++vertex)
        keep[vertex] = positions[vertex].z < kLowShare * roughness && normals[vertex].z > kLiesFlat ? 0 : 1;
    return flaggedPart(mesh, keep);
}

DeviceMesh withoutScraps(DeviceMesh mesh) {
    // Of the largest piece's area. A lid or a second shoe has more than the first, and what a cut leaves of a
    // fold in the cloth has less than the second.
    constexpr double kLargeShare = 0.05, kCrumbShare = 0.001;
    const std::vector<Vec3f> positions = mesh.positions.download();
    const std::vector<Vec3i> faces = mesh.faces.download();
    if (faces.empty()) return mesh;
    const std::vector<int> pieces = mend::piecesOf(positions.size(), faces);
    std::vector<double> areas(positions.size());
    for (const Vec3i face : faces) areas[pieces[face.x]] += norm(mend::areaVectorOf(positions, face));
    const double largest = std::ranges::max(areas);
    std::vector<std::uint8_t> stays(positions.size());
    std::vector<Vec3f> body;
    std::map<int, std::vector<Vec3f>> small;
    for (std::size_t vertex = 0; vertex < positions.size(); ++vertex) {
        const int piece = pieces[vertex];
        stays[piece] = areas[piece] >= kLargeShare * largest ? 1 : 0;
        if (areas[piece] >= kCrumbShare * largest)
            (stays[piece] != 0 ? body : small[piece]).push_back(positions[vertex]);
    }
    const align::PointTree tree(small.empty() ? std::vector<Vec3f>() : body);
    for (const auto& [piece, points] : small) {
        const align::Box box = align::PointTree(points).boxes[1];
        const auto isNear = [&](Vec3f point) {
            return tree.view().nearest(point, norm(box.high - box.low) / 2) >= 0;
        };
        stays[piece] = std::ranges::any_of(points, isNear) ? 1 : 0;
    }
    std::vector<std::uint8_t> keep(positions.size());
    for (std::size_t vertex = 0; vertex < positions.size(); ++vertex) keep[vertex] = stays[pieces[vertex]];
    return flaggedPart(mesh, keep);
}

DeviceMesh cutAtGround(DeviceMesh mesh, bool keepsMeasured) {
    std::vector<Vec3f> positions = mesh.positions.download();
    const std::vector<float> deviations = mesh.deviations.download();
    std::vector<bool> isBelow(positions.size());
    std::vector<std::uint8_t> keep(positions.size());
    for (std::size_t vertex = 0; vertex < positions.size(); ++vertex) {
        isBelow[vertex] =
            positions[vertex].z < 0 && (!keepsMeasured || (!deviations.empty() && deviations[vertex] < 0));
        keep[vertex] = isBelow[vertex] ? 0 : 1;
    }
    // The faces that cross the ground end on it, which leaves a level rim.
    for (const Vec3i face : mesh.faces.download())
        if (!(isBelow[face.x] && isBelow[face.y] && isBelow[face.z]))
            for (int corner = 0; corner < 3; ++corner) {
                if (isBelow[face[corner]]) positions[face[corner]].z = 0;
                keep[face[corner]] = 1;
            }
    mesh.positions.upload(positions);
    return flaggedPart(mesh, keep);
}

}  // namespace maquette
