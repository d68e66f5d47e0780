#include "core/asset/cutout.h"

#include <algorithm>
#include <map>

#include "core/base/partition.h"
#include "core/base/planar.h"
#include "core/mend/parts.h"
#include "core/texture/color.h"
#include "core/texture/layout.h"

namespace maquette::asset {
namespace {

constexpr int kPageSize = 4096, kAnyPageCount = 1 << 16;

Vec2f texelOf(const BakeSource& source, const FaceTexture& face, int corner) {
    const Image<Rgba8>& page = source.pages[face.page];
    return {face.uvs[corner].x * float(page.width), face.uvs[corner].y * float(page.height)};
}

/// The boxes of the faces that hang together on a page, with the page for their view.
std::vector<texture::Piece> piecesOf(const BakeSource& source, const TexturedMesh& part,
                                     std::vector<int>& pieceOfFace) {
    const int count = int(part.faces.size());
    Partition sets(count);
    std::map<std::tuple<int, int, float, float>, int> faceAt;
    for (int face = 0; face < count; ++face) {
        const FaceTexture& own = part.faces[face];
        for (int k = 0; k < 3; ++k)
            sets.join(
                face,
                faceAt.try_emplace({part.geometry.faces[face][k], own.page, own.uvs[k].x, own.uvs[k].y}, face)
                    .first->second);
    }
    std::vector<texture::Piece> pieces;
    for (int face = 0; face < count; ++face) {
        const int root = sets.rootOf(face);
        pieceOfFace.push_back(root == face ? int(pieces.size()) : pieceOfFace[root]);
        for (int k = 0; k < 3; ++k) {
            const Vec2i texel = texelOf(source, part.faces[face], k).as<int>();
            if (root == face && k == 0) pieces.push_back({part.faces[face].page, texel, texel});
            texture::Piece& piece = pieces[pieceOfFace.back()];
            piece.low = lowest(piece.low, texel);
            piece.high = highest(piece.high, texel + Vec2i{1, 1});
        }
    }
    return pieces;
}

}  // namespace

double texelsOf(const BakeSource& source, int face) {
    if (source.pages.empty()) return 0;
    const FaceTexture& own = source.model.faces[face];
    const Vec2f a = texelOf(source, own, 1) - texelOf(source, own, 0),
                b = texelOf(source, own, 2) - texelOf(source, own, 0);
    return std::abs(planarCross(a, b)) / 2;
}

PaintedMesh cutoutOf(const BakeSource& source, std::span<const int> faces) {
    std::vector<int> vertices, pieceOfFace;
    PaintedMesh result{{mend::partOf(source.model.geometry, faces, vertices)}};
    if (source.pages.empty()) return result;
    for (const int face : faces) result.mesh.faces.push_back(source.model.faces[face]);
    const std::vector<texture::Piece> pieces = piecesOf(source, result.mesh, pieceOfFace);
    const texture::Layout layout = texture::packPieces(pieces, kPageSize, kAnyPageCount);
    for (const Vec2i size : layout.pageSizes) result.pages.emplace_back(size.x, size.y, Rgba8{128, 128, 128});
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        const texture::Placement& place = layout.placements[i];
        const ImageView<const Rgba8> from = source.pages[pieces[i].view].view();
        for (int y = place.corner.y; y < place.corner.y + place.size.y; ++y)
            for (int x = place.corner.x; x < place.corner.x + place.size.x; ++x) {
                const Vec2f at = (Vec2f{float(x) + 0.5f, float(y) + 0.5f} - place.shift) / place.scale;
                result.pages[place.page](x, y) =
                    place.scale == 1 ? from.clamped(int(std::floor(at.x)), int(std::floor(at.y)))
                                     : toBytes(texture::PixelQuad(from, at).color());
            }
    }
    for (std::size_t face = 0; face < faces.size(); ++face) {
        const texture::Placement& place = layout.placements[pieceOfFace[face]];
        const Vec2f size = layout.pageSizes[place.page].as<float>();
        FaceTexture& own = result.mesh.faces[face];
        for (int k = 0; k < 3; ++k) {
            const Vec2f texel = texelOf(source, own, k) * place.scale + place.shift;
            own.uvs[k] = {texel.x / size.x, texel.y / size.y};
        }
        own.page = place.page;
    }
    return result;
}

void addTo(PaintedMesh& whole, PaintedMesh part) {
    Geometry& shape = whole.mesh.geometry;
    const int first = int(shape.positions.size());
    std::ranges::copy(part.mesh.geometry.positions, std::back_inserter(shape.positions));
    for (const Vec3i face : part.mesh.geometry.faces)
        shape.faces.push_back(face + Vec3i{first, first, first});
    for (const FaceTexture& face : part.mesh.faces)
        whole.mesh.faces.emplace_back(face).page += int(whole.pages.size());
    std::ranges::move(part.pages, std::back_inserter(whole.pages));
}

}  // namespace maquette::asset
