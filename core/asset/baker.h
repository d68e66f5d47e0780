#pragma once

#include "core/asset/bake_kernels.h"
#include "core/asset/packing.h"
#include "core/asset/source.h"

namespace maquette {
struct Snapshot;
}

namespace maquette::asset {

/// For each corner of each face: the direction in which the map's x grows, the same for all faces of a chart
/// that meet there, and at right angles to the normal.
[[nodiscard]] std::vector<Vec3f> tangentsOf(const Geometry& mesh, const ChartLayout& layout);

/// Paints a light mesh's maps on the back end, some rows at a time.
class Baker {
public:
    /// `error` is how far the two meshes are apart at most. Without `isLit` there is only the colour map.
    Baker(Backend& backend, const BakeSource& source, const Geometry& light, const ChartLayout& layout,
          const std::vector<Vec3f>& tangents, int side, float error, bool isLit);

    /// The `index`th of `count` bands of the colour and normal maps, or of the occlusion map.
    void bakeSurface(int index, int count);
    void bakeOcclusion(int index, int count);
    /// The maps that have been begun, as "color_map", "normal_map" and "occlusion_map".
    void addPreviews(Snapshot& snapshot) const;
    /// Fills what lies between the charts.
    [[nodiscard]] BakedMaps finish();

private:
    [[nodiscard]] LightSurface lightSurface() const;
    [[nodiscard]] FullSurface fullSurface() const;

    Backend& backend_;
    DeviceMesh light_, model_, detail_;
    proximity::ShapeTree modelTree_;
    std::optional<proximity::ShapeTree> detailTree_;
    Buffer<Vec3f> tangents_;
    Buffer<FlatFace> flat_;
    Buffer<FaceTexture> textures_;
    std::vector<DeviceImage<Rgba8>> pages_;
    Buffer<ImageView<const Rgba8>> pageViews_;
    float texel_, reach_, size_;
    DeviceImage<unsigned> owners_;
    DeviceImage<Rgba8> color_, normals_, occlusion_;
};

}  // namespace maquette::asset
