#include "core/solid/judge.h"

#include <fmt/core.h>

#include "core/mend/parts.h"
#include "core/proximity/even_samples.h"
#include "core/proximity/feet.h"

namespace maquette::solid {
namespace {

/// Crumbs and the fringe of a rim are under a per cent of a mesh; a second object or a table is far more.
constexpr double kLeftOutWarned = 0.01, kLeftOutRefused = 1.0 / 3;
/// Of all but the base. A sheet that is closed from behind is half spanned.
constexpr double kInventedWarned = 0.25, kSpannedRefused = 0.42;

/// What faces up from this near the floor, as a share of the solid's size, is the support and not the object.
constexpr float kSupportHeight = 0.02f, kSupportCosine = 0.8f;
/// The solid follows the mesh to within a cell's diagonal, so what is farther off is not part of it.
constexpr float kFollowedCells = 2;

double leftOutShare(Backend& backend, const Geometry& solid, const Geometry& samples, bool hasFloor,
                    float cell) {
    const Buffer<Vec3f> positions(backend, solid.positions);
    const Buffer<Vec3i> faces(backend, solid.faces);
    const std::vector<proximity::Foot> feet =
        proximity::feetOf(backend, proximity::ShapeTree(backend, positions, faces), samples.positions);
    const float low =
        maxOf(kFollowedCells * cell, kSupportHeight * proximity::extentOf(solid.positions).longestSide());
    double count = 0;
    for (std::size_t i = 0; i < feet.size(); ++i) {
        const bool isOutside = feet[i].side > 0 && norm(feet[i].offset) > kFollowedCells * cell;
        const bool isSupport =
            hasFloor && samples.positions[i].z < low && samples.normals[i].z > kSupportCosine;
        count += isOutside || isSupport ? 1 : 0;
    }
    return count / double(feet.size());
}

}  // namespace

void measureSolid(Backend& backend, const Skin& skin, const Geometry& samples, bool hasFloor,
                  SolidFigures& figures) {
    const Geometry& shape = skin.shape;
    double area = 0, invented = 0, base = 0, spanned = 0;
    for (const Vec3i face : shape.faces) {
        const double third = norm(mend::areaVectorOf(shape.positions, face)) / 6.0;
        area += 3 * third;
        for (int k = 0; k < 3; ++k) {
            invented += shape.deviations[face[k]] < 0 ? third : 0;
            base += skin.sources[face[k]] == Source::Floor ? third : 0;
            spanned += skin.sources[face[k]] == Source::Span ? third : 0;
        }
    }
    figures.area = area;
    figures.invented = invented / area;
    figures.base = base / area;
    figures.spanned = spanned / (area - base);
    figures.leftOut = leftOutShare(backend, shape, samples, hasFloor, float(figures.cellSize));
}

void refuseSheet(const std::string& cause) {
    throw Error({.code = "open_sheet",
                 .subject = "The solid",
                 .cause = cause,
                 .remedy = "Capture one object from all round it. For a wall, a room or terrain, export the "
                           "mesh instead.",
                 .fault = Fault::Job});
}

void requireLikeness(const SolidFigures& figures) {
    if (figures.leftOut > kLeftOutRefused)
        throw Error(
            {.code = "no_single_object",
             .subject = "The solid",
             .cause = fmt::format("the model is not one object: {:.0f} % of it is ground, open sheets "
                                  "or other pieces",
                                  100 * figures.leftOut),
             .remedy = "Set object.isolate=true, or crop the model to one object, just above what it "
                       "stands on.",
             .fault = Fault::Job});
    if (figures.spanned > kSpannedRefused)
        refuseSheet(fmt::format("the model is an open sheet, and {:.0f} % of a solid would be invented",
                                100 * figures.spanned));
}

std::vector<Warning> warningsOf(const SolidFigures& figures) {
    std::vector<Warning> warnings;
    if (figures.leftOut > kLeftOutWarned)
        warnings.push_back(
            {"solid_leaves_out",
             fmt::format(
                 "{:.0f} % of the model is not part of the solid's body: ground, loose pieces, or parts "
                 "that are thin or were seen from one side. Look for them in the Solid view, and crop "
                 "them or capture more.",
                 100 * figures.leftOut)});
    if (const double invented = (figures.invented - figures.base) / (1 - figures.base);
        invented > kInventedWarned)
        warnings.push_back(
            {"solid_invented",
             fmt::format("Beside any flat base, {:.0f} % of the solid's surface is invented, so "
                         "its volume is rough. Capture the sides that are missing.",
                         100 * invented)});
    return warnings;
}

}  // namespace maquette::solid
