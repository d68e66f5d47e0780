#include "core/asset/baker.h"

#include <algorithm>
#include <map>

#include "core/base/launch.h"
#include "core/proximity/even_samples.h"
#include "core/texture/atlas.h"

namespace maquette::asset {
namespace {

/// Along a normal that leans, the full model is farther than its nearest point.
constexpr float kReachInErrors = 2;
/// What is farther than this share of the model's size casts no shade.
constexpr float kOcclusionRange = 0.25f;

DeviceMesh uploaded(Backend& backend, const Geometry& mesh) {
    return {
        {backend, mesh.positions}, {backend, mesh.normals}, {backend, mesh.colors}, {backend, mesh.faces}};
}

DeviceImage<Rgba8> emptyMap(Backend& backend, int side) {
    DeviceImage<Rgba8> map(backend, side, side);
    map.pixels.fillBytes(0);
    return map;
}

/// The first row, and the number of rows.
Vec2i bandOf(int height, int index, int count) {
    const int first = height * index / count;
    return {first, height * (index + 1) / count - first};
}

Vec3f atRightAngles(Vec3f direction, Vec3f normal) {
    for (const Vec3f choice : {normalized(direction), Vec3f{1, 0, 0}})
        if (const Vec3f across = choice - normal * dot(choice, normal); squaredNorm(across) > 1e-4f)
            return normalized(across);
    return normalized(cross(normal, Vec3f{0, 0, 1}));
}

}  // namespace

// As in MikkTSpace, which engines use where a file has no tangents, each face counts by its angle.
std::vector<Vec3f> tangentsOf(const Geometry& mesh, const ChartLayout& layout) {
    std::map<std::tuple<int, float, float>, Vec3f> sums;
    std::vector<const Vec3f*> sumOfCorner;
    for (std::size_t face = 0; face < mesh.faces.size(); ++face) {
        const auto corner = [&](int k) { return mesh.positions[mesh.faces[face][k % 3]]; };
        const Vec2f* const flat = &layout.corners[3 * face];
        const Vec3f right = (corner(2) - corner(0)) * (flat[1].y - flat[0].y) -
                            (corner(1) - corner(0)) * (flat[2].y - flat[0].y);
        for (int k = 0; k < 3; ++k) {
            const int vertex = mesh.faces[face][k];
            const float cosine =
                dot(normalized(corner(k + 1) - corner(k)), normalized(corner(k + 2) - corner(k)));
            Vec3f& sum = sums[{vertex, flat[k].x, flat[k].y}];
            sum += atRightAngles(right, mesh.normals[vertex]) * std::acos(clampTo(cosine, -1.0f, 1.0f));
            sumOfCorner.push_back(&sum);
        }
    }
    std::vector<Vec3f> tangents;
    for (std::size_t i = 0; i < sumOfCorner.size(); ++i)
        tangents.push_back(atRightAngles(*sumOfCorner[i], mesh.normals[mesh.faces[i / 3][int(i % 3)]]));
    return tangents;
}

Baker::Baker(Backend& backend, const BakeSource& source, const Geometry& light, const ChartLayout& layout,
             const std::vector<Vec3f>& tangents, int side, float error, bool isLit)
    : backend_(backend),
      light_(uploaded(backend, light)),
      model_(uploaded(backend, source.model.geometry)),
      detail_(source.detail != nullptr ? uploaded(backend, *source.detail) : DeviceMesh()),
      modelTree_(backend, model_.positions, model_.faces),
      tangents_(backend, tangents),
      textures_(backend, source.model.faces),
      texel_(1 / layout.texelsPerUnit),
      reach_(kReachInErrors * error + texel_),
      owners_(backend, side, side),
      color_(emptyMap(backend, side)),
      normals_(emptyMap(backend, isLit ? side : 0)) {
    if (source.detail != nullptr) detailTree_.emplace(backend, detail_.positions, detail_.faces);
    const auto [low, high] = proximity::extentOf(light.positions);
    size_ = norm(high - low);
    std::vector<ImageView<const Rgba8>> views;
    for (const Image<Rgba8>& page : source.pages) views.push_back(pages_.emplace_back(backend, page).view());
    pageViews_ = {backend, views};

    const std::size_t count = light.faces.size();
    std::vector<FlatFace> flat(count);
    for (std::size_t i = 0; i < 3 * count; ++i) flat[i / 3].corners[i % 3] = layout.corners[i];
    flat_ = {backend, flat};
    // The whole map is one piece, in which every face claims the padding around it.
    const Buffer<Vec3i> neighbours(backend, std::vector(count, Vec3i{-1, -1, -1}));
    const Buffer<int> pieces(backend, std::vector(count, 0));
    const Buffer<texture::Placement> places(backend, std::vector{texture::Placement{.size = {side, side}}});
    owners_.pixels.fillBytes(0xff);
    forEach(backend, int(count), texture::ClaimTexels{neighbours, pieces, places, flat_, 0, owners_.view()});
}

LightSurface Baker::lightSurface() const {
    return {light_.positions, light_.normals, light_.faces, tangents_, flat_, owners_.view()};
}

FullSurface Baker::fullSurface() const {
    return {{modelTree_.view(), model_.positions, model_.normals, model_.faces},
            {detailTree_ ? detailTree_->view() : proximity::ShapeView(), detail_.positions, detail_.normals,
             detail_.faces},
            model_.colors,
            textures_,
            pageViews_,
            reach_};
}

void Baker::bakeSurface(int index, int count) {
    const Vec2i band = bandOf(color_.height, index, count);
    forEachPixel(backend_, color_.width, band.y,
                 BakeTexels{lightSurface(), fullSurface(), band.x, color_.view(), normals_.view()});
}

void Baker::bakeOcclusion(int index, int count) {
    if (index == 0) occlusion_ = emptyMap(backend_, color_.width / 2);
    const Vec2i band = bandOf(occlusion_.height, index, count);
    forEachPixel(backend_, occlusion_.width, band.y,
                 BakeOcclusion{lightSurface(), fullSurface(), texel_ / 2, kOcclusionRange * size_, band.x,
                               occlusion_.view()});
    if (index + 1 < count) return;
    DeviceImage<Rgba8> smooth(backend_, occlusion_.width, occlusion_.height);
    forEachPixel(backend_, smooth.width, smooth.height, BlurOcclusion{occlusion_.view(), smooth.view()});
    occlusion_ = std::move(smooth);
}

void Baker::addPreviews(Snapshot& snapshot) const {
    for (const auto& [name, map] :
         {std::pair{"color_map", &color_}, {"normal_map", &normals_}, {"occlusion_map", &occlusion_}})
        if (map->width > 0) texture::addPagePreview(backend_, snapshot, name, *map);
}

BakedMaps Baker::finish() {
    const auto filled = [this](DeviceImage<Rgba8>& map) {
        if (map.width > 0) texture::fillGaps(backend_, map);
        return map.download();
    };
    const Image<Rgba8> grey = filled(occlusion_);
    BakedMaps maps{filled(color_), filled(normals_), {grey.width, grey.height}};
    std::ranges::transform(grey.pixels, maps.occlusion.pixels.begin(), &Rgba8::r);
    return maps;
}

}  // namespace maquette::asset
