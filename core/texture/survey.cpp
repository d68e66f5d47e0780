#include "core/texture/survey.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/texture/exposure.h"

namespace maquette::texture {
namespace {

constexpr int kNormalPasses = 4;
constexpr float kDepthSidePx = 1600;
constexpr float kMaxTangent = 2.5f;  ///< Of the angle from the axis, for a fisheye.

/// A pinhole that sees all that the lens does.
Pinhole depthCameraFor(const Lensf& lens) {
    Vec2f low, high;
    for (int i = 0; i < 9; ++i) {
        const int column = i % 3, row = i / 3;
        const Vec2f edge = lens.unproject(Vec2i{column * lens.width, row * lens.height}.as<float>() * 0.5f);
        low = highest(lowest(low, edge), Vec2f{-kMaxTangent, -kMaxTangent});
        high = lowest(highest(high, edge), Vec2f{kMaxTangent, kMaxTangent});
    }
    const Vec2f extent = high - low;
    const float focal = minOf(lens.fx, kDepthSidePx / maxOf(extent.x, extent.y));
    return {
        focal, focal, -low.x * focal, -low.y * focal, int(extent.x * focal) + 1, int(extent.y * focal) + 1};
}

}  // namespace

Survey::Survey(Backend& backend, const DeviceMesh& mesh, std::vector<View> views)
    : backend_(backend),
      mesh_(mesh),
      views_(std::move(views)),
      runs_(backend, mesh.positions, mesh.faces),
      fans_(backend, mesh.positions.count(), mesh.faces),
      neighbours_(backend, mesh.faces.size()),
      normals_(backend, mesh.positions.size()),
      deviceViews_(backend, views_),
      candidates_(backend, mesh.faces.size()),
      skyCounts_(backend, mesh.faces.size()) {
    forget();
    forEach(backend, mesh.faces.count(), FindNeighbours{fans_, mesh.faces, neighbours_});
    forEach(backend, normals_.count(), surface::VertexNormals{fans_, mesh.positions, normals_});
    Buffer<Vec3f> smoothed(backend, normals_.size());
    for (int pass = 0; pass < kNormalPasses; ++pass) {
        forEach(backend, normals_.count(), SmoothNormals{fans_, normals_, smoothed});
        std::swap(normals_, smoothed);
    }
}

void Survey::look(int index, const DeviceImage<Rgba8>& photo) {
    View& view = views_[index];
    view.lens = view.lens.resized(photo.width, photo.height);
    const FaceRuns::Drawing drawing = runs_.draw({depthCameraFor(view.lens), view.cameraFromWorld});
    forEach(backend_, drawing.faceCount,
            SurveyFaces{scene(), drawing.list(), index, view, photo.view(), drawing.image.depth.view(),
                        candidates_, skyCounts_});
}

void Survey::forget() {
    skyCounts_.fillBytes(0);
    candidates_.fillBytes(0xff);
}

Sightings Survey::takeSightings(int firstView, int endView) {
    const int count = candidates_.count();
    surface::Slots slots(backend_, count);
    forEach(backend_, count, MarkSighted{candidates_, skyCounts_, slots});
    Buffer<FaceSighting> faces(backend_, slots.settle());
    forEach(backend_, count, ListSightings{candidates_, skyCounts_, slots, faces});
    forget();
    Sightings sightings{.faces = faces.download()};
    for (int view = firstView; view < endView; ++view)
        sightings.photoSizes.push_back({views_[view].lens.width, views_[view].lens.height});
    return sightings;
}

void Survey::add(int firstView, const Sightings& sightings) {
    int endView = firstView;
    for (const Vec2i size : sightings.photoSizes) {
        Lensf& lens = views_.at(endView++).lens;
        lens = lens.resized(size.x, size.y);
    }
    const auto isKnown = [&](const FaceSighting& seen) {
        return seen.face >= 0 && seen.face < candidates_.count() &&
               std::ranges::all_of(seen.candidates.views,
                                   [&](int view) { return view >= kUnseen && view < endView; });
    };
    require(std::ranges::all_of(sightings.faces, isKnown), "sightings are of this mesh, by these views");
    const Buffer<FaceSighting> faces(backend_, sightings.faces);
    forEach(backend_, faces.count(), AddSightings{faces, candidates_, skyCounts_});
}

double Survey::compareViews(bool gains) {
    forEach(backend_, candidates_.count(), ForgetSkyFaces{skyCounts_, candidates_});
    constexpr std::size_t kFewestSamples = 8192, kSamplesPerView = 100;  // An exposure has only 13 numbers.
    Buffer<FaceSample> samples(
        backend_, minOf(mesh_.faces.size(), maxOf(kFewestSamples, kSamplesPerView * views_.size())));
    forEach(backend_, samples.count(), SampleFaces{scene(), samples});
    const std::vector<Exposure> exposures = fitExposures(samples.download(), views_);
    double squares = 0;
    for (std::size_t i = 0; i < views_.size(); ++i) {
        views_[i].exposure = gains ? exposures[i] : Exposure{.sharpness = exposures[i].sharpness};
        squares += squaredNorm(exposures[i].base) / 3;
    }
    deviceViews_.upload(views_);
    return std::sqrt(squares / double(maxOf<std::size_t>(1, views_.size())));
}

Scene Survey::scene() const {
    return {mesh_.positions, mesh_.colors, mesh_.faces,  neighbours_,
            normals_,        fans_,        deviceViews_, candidates_};
}

}  // namespace maquette::texture
