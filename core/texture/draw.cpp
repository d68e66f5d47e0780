#include "core/texture/draw.h"

#include "core/base/parallel.h"
#include "core/mend/parts.h"
#include "core/raster/raster.h"
#include "core/texture/color.h"

namespace maquette {
namespace {

constexpr Vec3f kClay{222, 217, 208};

/// Under a light over the viewer's left shoulder.
Vec3f clay(Vec3f normalInCamera) {
    return kClay * (0.25f + 0.75f * std::abs(dot(normalInCamera, normalized(Vec3f{-0.45f, -0.6f, -0.66f}))));
}

/// The others shrink to a point, so that every face keeps its index.
std::vector<Vec3i> frontFaces(const Geometry& shape, Vec3f eye) {
    std::vector<Vec3i> faces = shape.faces;
    for (Vec3i& face : faces)
        if (dot(mend::areaVectorOf(shape.positions, face), eye - shape.positions[face.x]) < 0)
            face.y = face.z = face.x;
    return faces;
}

}  // namespace

ModelPainter::ModelPainter(const TexturedMesh& mesh, std::vector<Image<Rgba8>> pages)
    : mesh_(mesh), pages_(std::move(pages)), positions_(*backend_, mesh.geometry.positions) {}

Image<Rgba8> ModelPainter::draw(const Pinhole& camera, const Rigid3f& cameraFromWorld, Look look,
                                bool frontsOnly) const {
    if (mesh_.geometry.faces.empty()) return drawPoints(camera, cameraFromWorld);
    const Geometry& shape = mesh_.geometry;
    const Buffer<Vec3i> shown(*backend_,
                              frontsOnly ? frontFaces(shape, cameraFromWorld.centre()) : shape.faces);
    const MeshImage drawn = rasterise(*backend_, positions_, shown, camera, cameraFromWorld);
    const Image<int> faces = drawn.faces.download();
    const Image<Vec3f> weights = barycentricMap(*backend_, positions_, shown, drawn).download();
    const bool isClay = look == Look::Clay || (pages_.empty() && shape.colors.empty());
    Image<Rgba8> image(camera.width, camera.height, {0, 0, 0, 0});
    parallelRanges(image.pixels.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            const int face = faces.pixels[i];
            if (face < 0) continue;
            image.pixels[i] =
                toBytes(isClay ? clay(cameraFromWorld.rotation *
                                      normalized(mend::areaVectorOf(shape.positions, shape.faces[face])))
                               : colorAt(face, weights.pixels[i]));
        }
    });
    return image;
}

Vec3f ModelPainter::colorAt(int face, Vec3f weights) const {
    if (pages_.empty()) {
        Vec3f sum;
        for (int k = 0; k < 3; ++k)
            sum += toFloats(mesh_.geometry.colors[mesh_.geometry.faces[face][k]]) * weights[k];
        return sum;
    }
    const FaceTexture& own = mesh_.faces[face];
    const Image<Rgba8>& page = pages_[own.page];
    const Vec2f uv = own.uvs[0] * weights.x + own.uvs[1] * weights.y + own.uvs[2] * weights.z;
    return texture::PixelQuad(page.view(), {uv.x * float(page.width), uv.y * float(page.height)}).color();
}

Image<Rgba8> ModelPainter::drawPoints(const Pinhole& camera, const Rigid3f& cameraFromWorld) const {
    const Geometry& cloud = mesh_.geometry;
    Image<Rgba8> image(camera.width, camera.height, {0, 0, 0, 0});
    Image<float> depths(camera.width, camera.height, HUGE_VALF);
    const double pixelsPerPoint = double(image.pixels.size()) / double(cloud.positions.size() + 1);
    const int size = clampTo(int(std::sqrt(pixelsPerPoint)), 2, 5);
    for (std::size_t i = 0; i < cloud.positions.size(); ++i) {
        const Vec3f point = cameraFromWorld * cloud.positions[i];
        if (!(point.z > 0) || !camera.contains(camera.project(point))) continue;
        const Vec2i at = camera.project(point).as<int>() - Vec2i{size / 2, size / 2};
        const Vec3f color = !cloud.colors.empty()    ? toFloats(cloud.colors[i])
                            : !cloud.normals.empty() ? clay(cameraFromWorld.rotation * cloud.normals[i])
                                                     : kClay;
        for (int y = at.y; y < at.y + size; ++y) {
            for (int x = at.x; x < at.x + size; ++x) {
                if (!depths.view().contains(x, y) || depths(x, y) <= point.z) continue;
                depths(x, y) = point.z;
                image(x, y) = toBytes(color);
            }
        }
    }
    return image;
}

}  // namespace maquette
