#pragma once

#include "core/proximity/rays.h"
#include "core/texture/atlas_kernels.h"

// Each texel of the light mesh looks along its normal for the full model, and takes what it finds there.
namespace maquette::asset {

using proximity::FaceHit;
using texture::FlatFace;

MAQUETTE_HD Vec3f blend(Span<const Vec3f> values, Vec3i corners, Vec3f weights) {
    const Vec3f first = values[corners.x];
    return first + (values[corners.y] - first) * weights.y + (values[corners.z] - first) * weights.z;
}

/// A point of the light mesh, with the axes of its tangent space.
struct SurfaceFrame {
    Vec3f point, tangent, up, normal;
};

struct LightSurface {
    Span<const Vec3f> positions, normals;
    Span<const Vec3i> faces;
    Span<const Vec3f> tangents;  ///< Three for each face.
    Span<const FlatFace> flat;
    ImageView<const unsigned> owners;

    /// -1 between the charts.
    MAQUETTE_HD int faceAt(int x, int y) const {
        const unsigned owner = owners(x, y);
        return owner == texture::kNoOwner ? -1 : int(owner & ((1U << texture::kOwnerFaceBits) - 1));
    }

    /// Beyond its edge a face goes on in its plane, so that a viewer's filter finds the right colours there.
    MAQUETTE_HD SurfaceFrame frameAt(int face, Vec2f texel) const {
        Vec3f weights, beyond;
        const FlatFace own = flat[face];
        if (own.covers(texel, beyond))
            weights = beyond;
        else
            weights = own.nearest(texel);
        SurfaceFrame frame;
        frame.point = blend(positions, faces[face], beyond == Vec3f{} ? weights : beyond);
        frame.normal = normalized(blend(normals, faces[face], weights));
        const Vec3f tangent = blend(tangents, {3 * face, 3 * face + 1, 3 * face + 2}, weights);
        frame.up = normalized(cross(frame.normal, tangent));
        frame.tangent = cross(frame.up, frame.normal);
        return frame;
    }
};

/// A mesh that rays can meet.
struct Target {
    proximity::ShapeView tree;
    Span<const Vec3f> positions, normals;
    Span<const Vec3i> faces;
};

struct FullSurface {
    Target model;
    Target detail;             ///< A finer mesh of the same surface; it may have no faces.
    Span<const Rgba8> colors;  ///< Of the vertices, for a model without pages; may be empty too.
    Span<const FaceTexture> textures;
    Span<const ImageView<const Rgba8>> pages;
    float reach = 0;  ///< How far the light mesh can be from it.

    MAQUETTE_HD FaceHit under(const SurfaceFrame& frame) const {
        const FaceHit hit = faceAlong(model.tree, frame.point, frame.normal, reach);
        return hit.face >= 0 ? hit : faceNearest(model.tree, frame.point);
    }

    MAQUETTE_HD Vec3f colorAt(const FaceHit& hit) const {
        const Vec3f w = hit.weights;
        if (pages.empty()) {
            if (colors.empty()) return toFloats(plainGrey());
            const Vec3i corners = model.faces[hit.face];
            return toFloats(colors[corners.x]) * w.x + toFloats(colors[corners.y]) * w.y +
                   toFloats(colors[corners.z]) * w.z;
        }
        const FaceTexture& own = textures[hit.face];
        const ImageView<const Rgba8> page = pages[own.page];
        const Vec2f uv = own.uvs[0] * w.x + own.uvs[1] * w.y + own.uvs[2] * w.z;
        return texture::PixelQuad(page, {uv.x * float(page.width), uv.y * float(page.height)}).color();
    }

    /// The detail counts only within half an edge of the model: elsewhere that has been mended.
    MAQUETTE_HD Vec3f normalAt(const FaceHit& hit) const {
        const Vec3f normal = normalized(blend(model.normals, model.faces[hit.face], hit.weights));
        if (detail.faces.empty()) return normal;
        const Vec3i corners = model.faces[hit.face];
        const proximity::Triangle own{model.positions[corners.x], model.positions[corners.y],
                                      model.positions[corners.z]};
        const FaceHit fine = faceAlong(detail.tree, blend(model.positions, corners, hit.weights), normal,
                                       std::sqrt(norm(own.areaVector())) / 2);
        return fine.face < 0 ? normal
                             : normalized(blend(detail.normals, detail.faces[fine.face], fine.weights));
    }
};

struct BakeTexels {
    LightSurface light;
    FullSurface full;
    int firstRow = 0;
    ImageView<Rgba8> colorMap;
    ImageView<Rgba8> normalMap;  ///< If it is empty, a texel has one sample instead of four.

    MAQUETTE_HD void operator()(int x, int row) const {
        const int y = firstRow + row, face = light.faceAt(x, y), samples = normalMap.empty() ? 1 : 4;
        if (face < 0) return;
        const Vec2f centre{float(x) + 0.5f, float(y) + 0.5f};
        Vec2f offset = samples == 1 ? Vec2f{} : Vec2f{0.125f, 0.375f};
        Vec3f color, normal;
        for (int sample = 0; sample < samples; ++sample, offset = {-offset.y, offset.x}) {
            const SurfaceFrame frame = light.frameAt(face, centre + offset);
            const FaceHit hit = full.under(frame);
            if (hit.face < 0) continue;
            color += full.colorAt(hit);
            if (normalMap.empty()) continue;
            const Vec3f found = full.normalAt(hit);
            normal += {dot(found, frame.tangent), dot(found, frame.up), dot(found, frame.normal)};
        }
        colorMap(x, y) = toBytes(color / float(samples));
        if (normalMap.empty()) return;
        // Engines that store two channels take the third for positive.
        constexpr float kLeastOutward = 0.05f;
        normal.z = maxOf(normal.z, kLeastOutward);
        normalMap(x, y) = toBytes((normalized(normal) + Vec3f{1, 1, 1}) * 127.5f);
    }
};

/// The share of the light from all sides that reaches the full model, at half the other maps' resolution.
/// The texels of each three by three share out one even set of directions, which `BlurOcclusion` brings
/// together.
struct BakeOcclusion {
    static constexpr int kRays = 16, kShares = 9;

    LightSurface light;
    FullSurface full;
    float lift = 0;    ///< Rays start this far above the surface.
    float length = 0;  ///< Of the longest ray. Their lengths vary, so that what is nearer counts more.
    int firstRow = 0;
    ImageView<Rgba8> map;

    MAQUETTE_HD void operator()(int x, int row) const {
        const int y = firstRow + row, face = light.faceAt(2 * x, 2 * y);
        if (face < 0) return;
        const SurfaceFrame frame = light.frameAt(face, {float(2 * x + 1), float(2 * y + 1)});
        const FaceHit hit = full.under(frame);
        if (hit.face < 0) return;
        const Vec3i corners = full.model.faces[hit.face];
        const Vec3f normal = normalized(blend(full.model.normals, corners, hit.weights));
        const Vec3f up = normalized(cross(normal, frame.tangent)), right = cross(up, normal);
        const Vec3f start = blend(full.model.positions, corners, hit.weights) + normal * lift;
        int open = 0;
        for (int ray = 0; ray < kRays; ++ray) {
            constexpr float kGoldenAngle = 2.399963f, kPlasticStep = 0.7548777f;
            const float index = float(ray * kShares + y % 3 * 3 + x % 3) + 0.5f;
            const float slant = index / (kRays * kShares), angle = kGoldenAngle * index;
            const Vec3f direction = (right * std::cos(angle) + up * std::sin(angle)) * std::sqrt(slant) +
                                    normal * std::sqrt(1 - slant);
            const float share = kPlasticStep * index - std::floor(kPlasticStep * index);
            open += int(!isRayBlocked(full.model.tree, start, direction, share * length));
        }
        map(x, y) = toBytes(Vec3f{1, 1, 1} * (255 * float(open) / kRays));
    }
};

struct BlurOcclusion {
    ImageView<const Rgba8> rough;
    ImageView<Rgba8> smooth;

    MAQUETTE_HD void operator()(int x, int y) const {
        int sum = 0, count = 0;
        for (int k = 0; k < 9; ++k) {
            const Rgba8 texel = rough.clamped(x + k % 3 - 1, y + k / 3 - 1);  // Empty is all zeros.
            sum += texel.r;
            count += texel.a & 1;
        }
        smooth(x, y) =
            rough(x, y).a == 0 ? rough(x, y) : toBytes(Vec3f{1, 1, 1} * (float(sum) / float(count)));
    }
};

}  // namespace maquette::asset
