#pragma once

#include "core/base/geometry.h"
#include "core/base/image.h"
#include "core/texture/scene.h"

namespace maquette::texture {

/// Finds the best views of every face, and owns what a `Scene` points to.
class Survey {
public:
    /// The mesh must outlive it.
    Survey(Backend& backend, const DeviceMesh& mesh, std::vector<View> views);

    /// The photo may be smaller than the view's lens says.
    void look(int view, const DeviceImage<Rgba8>& photo);
    /// Fits every view's `Exposure`; without `gains`, only its sharpness. Returns the root mean square of the
    /// gains' logarithms.
    double compareViews(bool gains);

    [[nodiscard]] Scene scene() const;
    [[nodiscard]] const std::vector<View>& views() const { return views_; }
    [[nodiscard]] Span<Candidates> candidates() { return candidates_; }

private:
    Backend& backend_;
    const DeviceMesh& mesh_;
    std::vector<View> views_;
    surface::Adjacency fans_;
    Buffer<Vec3i> neighbours_;
    Buffer<Vec3f> normals_;
    Buffer<View> deviceViews_;
    Buffer<Candidates> candidates_;
    Buffer<int> skyCounts_;
};

}  // namespace maquette::texture
