#include "core/mend/paint.h"

#include <map>

#include "core/base/color.h"
#include "core/base/planar.h"
#include "core/base/statistics.h"

namespace maquette::mend {
namespace {

/// Cells are whole blocks of JPEG, so that none bleeds into another.
constexpr int kSmallestCell = 8, kLargestCell = 64, kLargestPage = 4096;
/// A face's corners lie this many texels within its cell, so that a viewer's filter stays inside.
constexpr float kInset = 1.5f;

/// Reads a mesh's texture, and decodes only the pages that it is asked about.
class Texture {
public:
    Texture(const TexturedMesh& mesh, const PageDecoder& decode) : mesh_(mesh), decode_(decode) {}

    [[nodiscard]] Vec3f colorAt(const Graft::Spot& spot) {
        const FaceTexture& face = mesh_.faces[spot.face];
        const Image<Rgba8>& page = pageOf(face);
        const Vec2f uv =
            face.uvs[0] * spot.weights.x + face.uvs[1] * spot.weights.y + face.uvs[2] * spot.weights.z;
        const Vec2f at{uv.x * float(page.width) - 0.5f, uv.y * float(page.height) - 0.5f};
        Vec3f color;
        for (const float y : {std::floor(at.y), std::floor(at.y) + 1})
            for (const float x : {std::floor(at.x), std::floor(at.x) + 1}) {
                const Rgba8 texel =
                    page(clampTo(int(x), 0, page.width - 1), clampTo(int(y), 0, page.height - 1));
                color += toFloats(texel) * ((1 - std::abs(at.x - x)) * (1 - std::abs(at.y - y)));
            }
        return color;
    }

    [[nodiscard]] float texelsPerUnit(int index) {
        const FaceTexture& face = mesh_.faces[index];
        const Image<Rgba8>& page = pageOf(face);
        const Vec2f a = face.uvs[1] - face.uvs[0], b = face.uvs[2] - face.uvs[0];
        return std::sqrt(std::abs(planarCross(a, b)) * float(page.width) * float(page.height) /
                         norm(areaVectorOf(mesh_.geometry.positions, mesh_.geometry.faces[index])));
    }

private:
    const Image<Rgba8>& pageOf(const FaceTexture& face) {
        const auto [entry, isNew] = pages_.try_emplace(face.page);
        if (isNew) entry->second = decode_(mesh_.pages[face.page]);
        return entry->second;
    }

    const TexturedMesh& mesh_;
    const PageDecoder& decode_;
    std::map<int, Image<Rgba8>> pages_;
};

/// The smallest that keeps the detail of most sources, as far as the page has room.
int cellSizeFor(const std::vector<Patch>& patches, const std::vector<std::optional<Graft>>& grafts,
                Texture& texture, int cellsAcross) {
    std::vector<float> legs;
    for (std::size_t hole = 0; hole < patches.size(); ++hole)
        for (const Vec3i face : patches[hole].faces)
            if (const auto spot =
                    grafts[hole] ? grafts[hole]->sourceOf(patches[hole].positions[face.x]) : std::nullopt)
                legs.push_back(texture.texelsPerUnit(spot->face) *
                               std::sqrt(norm(areaVectorOf(patches[hole].positions, face))));
    constexpr double kMostSources = 0.75;
    const float wanted = quantile(legs, kMostSources) + 2 * kInset;
    int cell = kSmallestCell;
    while (float(cell) < wanted && cell < kLargestCell &&
           (cell + kSmallestCell) * cellsAcross <= kLargestPage)
        cell += kSmallestCell;
    return cell;
}

}  // namespace

Image<Rgba8> paintPatches(TexturedMesh& mesh, const std::vector<Patch>& patches,
                          const std::vector<std::optional<Graft>>& grafts, const PageDecoder& decode) {
    Texture texture(mesh, decode);
    const int across = int(std::ceil(std::sqrt(double(mesh.geometry.faces.size() - mesh.faces.size()))));
    const int cell = cellSizeFor(patches, grafts, texture, across);
    const float leg = float(cell) - 2 * kInset;
    Image<Rgba8> page(across * cell, across * cell, Rgba8{128, 128, 128, 255});
    int number = 0;
    for (std::size_t hole = 0; hole < patches.size(); ++hole)
        for (const Vec3i face : patches[hole].faces) {
            const Patch& patch = patches[hole];
            const std::optional<Graft>& graft = grafts[hole];
            const Vec2i corner{number % across * cell, number / across * cell};
            ++number;
            for (int y = 0; y < cell; ++y)
                for (int x = 0; x < cell; ++x) {
                    const float u = (float(x) + 0.5f - kInset) / leg, v = (float(y) + 0.5f - kInset) / leg;
                    const auto blend = [&](const std::vector<Vec3f>& values) {
                        return values[face.x] * (1 - u - v) + values[face.y] * u + values[face.z] * v;
                    };
                    const auto spot = graft ? graft->sourceOf(blend(patch.positions)) : std::nullopt;
                    page(corner.x + x, corner.y + y) =
                        toBytes(spot ? texture.colorAt(*spot) + blend(graft->tints()) : blend(patch.colors));
                }
            const auto uv = [&](float x, float y) {
                return (corner.as<float>() + Vec2f{kInset + x, kInset + y}) / float(page.width);
            };
            mesh.faces.push_back({{uv(0, 0), uv(leg, 0), uv(0, leg)}, int(mesh.pages.size())});
        }
    return page;
}

}  // namespace maquette::mend
