#pragma once

#include "core/base/geometry.h"
#include "core/base/image.h"
#include "core/raster/face_runs.h"
#include "core/texture/scene.h"

namespace maquette::texture {

/// What a stretch of the views has found.
struct Sightings {
    std::vector<Vec2i> photoSizes;
    std::vector<FaceSighting> faces;
};

/// Finds the best views of every face, and owns what a `Scene` points to.
class Survey {
public:
    /// The mesh must outlive it.
    Survey(Backend& backend, const DeviceMesh& mesh, std::vector<View> views);

    /// The photo may be smaller than the view's lens says.
    void look(int view, const DeviceImage<Rgba8>& photo);
    /// Of these views, which must be all that it has looked at since it last forgot. It forgets again.
    [[nodiscard]] Sightings takeSightings(int firstView, int endView);
    /// As if it had looked at them.
    void add(int firstView, const Sightings& sightings);
    /// Fits every view's `Exposure`; without `gains`, only its sharpness. Returns the root mean square of the
    /// gains' logarithms.
    double compareViews(bool gains);

    [[nodiscard]] Scene scene() const;
    [[nodiscard]] const std::vector<View>& views() const { return views_; }
    [[nodiscard]] Span<Candidates> candidates() { return candidates_; }

private:
    void forget();

    Backend& backend_;
    const DeviceMesh& mesh_;
    std::vector<View> views_;
    FaceRuns runs_;
    surface::Adjacency fans_;
    Buffer<Vec3i> neighbours_;
    Buffer<Vec3f> normals_;
    Buffer<View> deviceViews_;
    Buffer<Candidates> candidates_;
    Buffer<int> skyCounts_;
};

}  // namespace maquette::texture
