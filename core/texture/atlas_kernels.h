#pragma once

#include "core/base/rounding.h"
#include "core/base/textured_mesh.h"
#include "core/texture/layout.h"
#include "core/texture/levelling_kernels.h"

// A face lies in the atlas as it does in its photo, so at full scale texels are the photo's own pixels.
namespace maquette::texture {

/// Charts are cut along a grid, since the box of a large chart is mostly empty.
inline constexpr float kTilePx = 192;

struct FlatFace {
    Vec2f corners[3];

    MAQUETTE_HD Vec2f at(Vec3f weights) const {
        return corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z;
    }
    MAQUETTE_HD Vec2f low() const { return lowest(corners[0], lowest(corners[1], corners[2])); }
    MAQUETTE_HD Vec2f high() const { return highest(corners[0], highest(corners[1], corners[2])); }

    /// The corners' weights at a point, or false if it lies outside.
    MAQUETTE_HD bool covers(Vec2f point, Vec3f& weights) const {
        const Vec2f a = corners[1] - corners[0], b = corners[2] - corners[0], p = point - corners[0];
        const float area = a.x * b.y - a.y * b.x;
        if (std::abs(area) < 1e-6f) return false;
        const float s = (p.x * b.y - p.y * b.x) / area, t = (a.x * p.y - a.y * p.x) / area;
        weights = {1 - s - t, s, t};
        return minOf(weights.x, minOf(s, t)) >= -1e-4f;
    }
    /// The corners' weights at the face's nearest point.
    MAQUETTE_HD Vec3f nearest(Vec2f point) const {
        Vec3f weights;
        if (covers(point, weights)) return weights;
        float least = 3e38f;
        MAQUETTE_UNROLL
        for (int k = 0; k < 3; ++k) {
            const Vec2f edge = corners[(k + 1) % 3] - corners[k], p = point - corners[k];
            const float along = clampTo(dot(p, edge) / maxOf(squaredNorm(edge), 1e-12f), 0.0f, 1.0f);
            const float gap = squaredNorm(p - edge * along);
            if (gap >= least) continue;
            least = gap;
            weights = {};
            weights[k] = 1 - along;
            weights[(k + 1) % 3] = along;
        }
        return weights;
    }
};

/// The area of the faces that no view shows, and their number.
struct MeasureUnseen {
    using Sum = Sums<double, 2>;
    Coloring coloring;

    MAQUETTE_HD void operator()(int face, Sum& sum) const {
        if (coloring.labels[face] != kUnseen) return;
        const Vec3i corners = coloring.scene.faces[face];
        const Span<const Vec3f> p = coloring.scene.positions;
        sum[0] += 0.5f * norm(cross(p[corners.y] - p[corners.x], p[corners.z] - p[corners.x]));
        sum[1] += 1;
    }
};

/// A face that no view shows is projected along the axis nearest to its normal.
struct FlattenFaces {
    Coloring coloring;
    float unseenTexelsPerUnit = 1;
    Span<FlatFace> flat;
    Span<int> keys;  ///< The same for neighbours that belong to one piece.

    MAQUETTE_HD void operator()(int face) const {
        const Scene& scene = coloring.scene;
        const int label = coloring.labels[face];
        const Vec3f normal = scene.normal(face), size = highest(normal, -normal);
        const int axis = size.x > maxOf(size.y, size.z) ? 0 : (size.y > size.z ? 1 : 2);
        FlatFace result;
        for (int k = 0; k < 3; ++k) {
            const Vec3f p = scene.positions[scene.faces[face][k]];
            const Vec2f at = label != kUnseen
                                 ? scene.views[label].project(p)
                                 : Vec2f{p[(axis + 1) % 3], p[(axis + 2) % 3]} * unseenTexelsPerUnit;
            result.corners[k] = lowest(highest(Vec2f{-1e6f, -1e6f}, at), Vec2f{1e6f, 1e6f});
        }
        flat[face] = result;
        const Vec2f tile = result.at({1, 1, 1}) / (3 * kTilePx);
        const int group = label != kUnseen ? 6 + label : 2 * axis + int(normal[axis] < 0);
        keys[face] = group << 8 | (int(std::floor(tile.x)) & 15) << 4 | (int(std::floor(tile.y)) & 15);
    }
};

struct MarkRoots {
    Span<const int> roots;
    Span<std::uint32_t> marks;

    MAQUETTE_HD void operator()(int face) const { marks[face] = roots[face] == face ? 1 : 0; }
};

struct BoundPieces {
    Span<const int> labels, roots;
    Span<const std::uint32_t> slots;
    Span<const FlatFace> flat;
    Span<int> pieceOfFace;
    Span<Piece> pieces;

    MAQUETTE_HD void operator()(int face) const {
        pieceOfFace[face] = int(slots[roots[face]]);
        Piece& piece = pieces[pieceOfFace[face]];
        if (roots[face] == face) piece.view = labels[face];
        const Vec2f low = flat[face].low(), high = flat[face].high();
        for (int axis = 0; axis < 2; ++axis) {
            fetchMin(piece.low[axis], int(std::floor(low[axis])));
            fetchMax(piece.high[axis], int(std::ceil(high[axis])));
        }
    }
};

/// What is added to the photo's colour at each corner of a face; the whole colour if it has no photo.
struct CornerColors {
    Vec3f of[3];
};

struct PlaceFaces {
    static constexpr float kTexelStep = 1.0f / 16;  ///< Far below what a photo's pose is good to.
    Coloring coloring;
    Span<const int> pieceOfFace;
    Span<const Placement> placements;
    Span<const Vec2i> pageSizes;
    Span<FlatFace> flat;  ///< Comes in pixels of the photo, and leaves in texels of the page.
    Span<CornerColors> colors;
    Span<FaceTexture> textures;

    MAQUETTE_HD void operator()(int face) const {
        const Placement place = placements[pieceOfFace[face]];
        const Vec2f size = pageSizes[place.page].as<float>();
        const int label = coloring.labels[face];
        FaceTexture texture;
        for (int k = 0; k < 3; ++k) {
            const Vec2f texel = flat[face].corners[k] = flat[face].corners[k] * place.scale + place.shift;
            texture.uvs[k] = {roundedWithin(texel.x / size.x, kTexelStep / size.x),
                              roundedWithin(texel.y / size.y, kTexelStep / size.y)};
            colors[face].of[k] = cornerColor(coloring.scene.faces[face][k], label);
        }
        const Vec3f raw = coloring.raw(face), levelled = highest(coloring.finished(face), Vec3f{});
        const auto share = [](float part, float whole) { return 128 * (part + 1) / (whole + 1); };
        texture.page = place.page;
        texture.photo = label == kUnseen ? -1 : coloring.scene.views[label].photo;
        if (label != kUnseen)
            texture.tint =
                toBytes({share(raw.x, levelled.x), share(raw.y, levelled.y), share(raw.z, levelled.z)});
        textures[face] = texture;
    }

    MAQUETTE_HD Vec3f cornerColor(int vertex, int label) const {
        Vec3f sum;
        float count = 0;
        for (const surface::Wedge& wedge : coloring.scene.fans[vertex]) {
            if (label != kUnseen && coloring.labels[wedge.face] != label) continue;
            sum += label == kUnseen ? coloring.finished(wedge.face) : coloring.offsets[wedge.face];
            count += 1;
        }
        return sum / count;
    }
};

/// A texel's owner is its distance from a face, above that face's index; the lowest wins.
inline constexpr int kOwnerFaceBits = 28;
inline constexpr unsigned kNoOwner = ~0U;

/// Faces on the edge of a piece also claim the padding beside them.
struct ClaimTexels {
    Span<const Vec3i> neighbours;
    Span<const int> pieceOfFace;
    Span<const Placement> placements;
    Span<const FlatFace> flat;
    int page = 0;
    ImageView<unsigned> owners;

    MAQUETTE_HD void operator()(int face) const {
        const int piece = pieceOfFace[face];
        const Placement& place = placements[piece];
        if (place.page != page) return;
        bool isOnEdge = false;
        for (int k = 0; k < 3; ++k)
            isOnEdge |= neighbours[face][k] < 0 || pieceOfFace[neighbours[face][k]] != piece;
        const FlatFace own = flat[face];
        const float reach = isOnEdge ? kPadding : 0;
        const Vec2f margin{reach - 0.5f, reach - 0.5f};
        const Vec2i first = highest((own.low() - margin).as<int>(), place.corner);
        const Vec2i last = lowest((own.high() + margin).as<int>(), place.corner + place.size - Vec2i{1, 1});
        for (int y = first.y; y <= last.y; ++y) {
            for (int x = first.x; x <= last.x; ++x) {
                const Vec2f centre{float(x) + 0.5f, float(y) + 0.5f};
                Vec3f weights;
                if (own.covers(centre, weights)) {
                    fetchMin(owners(x, y), unsigned(face));
                } else if (const float gap = isOnEdge ? norm(own.at(own.nearest(centre)) - centre) : 1;
                           gap < reach) {
                    fetchMin(owners(x, y), (1 + unsigned(4 * gap)) << kOwnerFaceBits | unsigned(face));
                }
            }
        }
    }
};

/// Paints the blocks of one view. A texel that is masked stays empty.
struct PaintTexels {
    Span<const Vec3f> positions;
    Span<const Vec3i> faces;
    Span<const FlatFace> flat;
    Span<const CornerColors> colors;
    Span<const Vec2i> blocks;
    ImageView<const unsigned> owners;
    View view;
    ImageView<const Rgba8> photo;  ///< Empty for the faces that no view shows.
    ImageView<Rgba8> page;

    MAQUETTE_HD void operator()(int i) const {
        const Vec2i texel = blocks[i / (kBlock * kBlock)] + Vec2i{i % kBlock, i / kBlock % kBlock};
        const unsigned owner = owners(texel.x, texel.y);
        if (owner == kNoOwner) return;
        const unsigned face = owner & ((1U << kOwnerFaceBits) - 1);
        const Vec2f centre = texel.as<float>() + Vec2f{0.5f, 0.5f};
        const FlatFace own = flat[face];
        const Vec3f w = own.nearest(centre);
        Vec3f color = colors[face].of[0] * w.x + colors[face].of[1] * w.y + colors[face].of[2] * w.z;
        if (!photo.empty()) {
            const Vec3i corners = faces[face];
            const Vec3f point =
                positions[corners.x] * w.x + positions[corners.y] * w.y + positions[corners.z] * w.z;
            const Vec2f pixel = view.project(point) + (centre - own.at(w));
            const PixelQuad quad(photo, pixel);
            if (quad.masked()) return;
            color += view.levelled(quad.color(), pixel);
        }
        page(texel.x, texel.y) = toBytes(color);
    }
};

/// Each pixel is the mean of those of its four that are painted.
struct HalvePainted {
    ImageView<const Rgba8> fine;
    ImageView<Rgba8> coarse;

    MAQUETTE_HD void operator()(int x, int y) const {
        int r = 0, g = 0, b = 0, count = 0;
        for (int k = 0; k < 4; ++k) {
            const Rgba8 color = fine.clamped(2 * x + (k & 1), 2 * y + (k >> 1));  // Empty is all zeros.
            r += color.r;
            g += color.g;
            b += color.b;
            count += color.a & 1;
        }
        coarse(x, y) =
            count == 0 ? Rgba8{0, 0, 0, 0} : toBytes(Vec3i{r, g, b}.as<float>() * (1 / float(count)));
    }
};

struct FillFromCoarser {
    ImageView<const Rgba8> coarse;
    ImageView<Rgba8> fine;

    MAQUETTE_HD void operator()(int x, int y) const {
        if (fine(x, y).a == 0) fine(x, y) = coarse(x / 2, y / 2);
    }
};

/// Gives the vertices whose first face is on the page the colour around them.
struct SampleVertices {
    Scene scene;
    Span<const FaceTexture> textures;
    Span<const FlatFace> flat;
    int pageIndex = 0;
    ImageView<const Rgba8> page;
    Span<Rgba8> colors;

    MAQUETTE_HD void operator()(int vertex) const {
        if (scene.fans[vertex].count() == 0) return;
        const int face = scene.fans[vertex].first->face;
        if (textures[face].page != pageIndex) return;
        const Vec3i corners = scene.faces[face];
        const Vec2f at = flat[face].corners[corners.x == vertex ? 0 : (corners.y == vertex ? 1 : 2)];
        constexpr float kAside = 0.7f;  // A texel along each diagonal, which stays within the padding.
        Vec3f sum;
        for (int k = 0; k < 4; ++k)
            sum += PixelQuad(page, at + Vec2f{k & 1 ? kAside : -kAside, k & 2 ? kAside : -kAside}).color();
        colors[vertex] = toBytes(sum / 4);
    }
};

/// For snapshots: every `stride`th texel, dark where nothing is painted yet.
struct PreviewPage {
    ImageView<const Rgba8> page;
    int stride = 1;
    ImageView<Rgba8> preview;

    MAQUETTE_HD void operator()(int x, int y) const {
        const Rgba8 color = page(x * stride, y * stride);
        preview(x, y) = color.a == 0 ? Rgba8{38, 40, 46} : color;
    }
};

}  // namespace maquette::texture
