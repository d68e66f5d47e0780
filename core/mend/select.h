#pragma once

#include "core/base/geometry.h"
#include "core/base/similarity.h"
#include "core/mend/parts.h"

namespace maquette::mend {

/// 0 or 1 for each face, or for each vertex.
using Flags = std::vector<std::uint8_t>;

/// One step of a selection. It names places and properties, never faces, so it suits any mesh of the scene.
/// A shape takes the faces whose centres it holds.
struct Pick {
    /// Projects store these by their numbers. A view is a 3×4 projection, row by row.
    enum class Kind {
        All,
        Invert,
        Grow,          ///< By the faces that touch the selection.
        Box,           ///< Two corners.
        Ball,          ///< A centre and a radius.
        Lasso,         ///< A view, and an outline in it.
        VisibleLasso,  ///< The same, less what the mesh hides.
        Brush,         ///< A view, a radius, and a path.
        VisibleBrush,
        Piece,      ///< A point, which stands for the connected piece nearest to it.
        Small,      ///< Pieces with less than this percentage of the largest one's area.
        Color,      ///< Red, green, blue, and how far each may be off, from 0 to 255.
        Uncertain,  ///< A length that the deviation exceeds. What was filled in counts too.
    };

    Kind kind = Kind::All;
    std::vector<double> numbers;
    bool subtracts = false;

    /// Whether it has the numbers that its kind needs. The functions below require that.
    [[nodiscard]] bool isComplete() const;
};

/// Changes the selected faces by one step, whose numbers are in the frame `pickFromMesh`.
void select(Flags& selected, const Geometry& mesh, const Pick& pick, const Similarity& pickFromMesh = {});
[[nodiscard]] Flags selectionOf(const Geometry& mesh, const std::vector<Pick>& picks,
                                const Similarity& pickFromMesh = {});

[[nodiscard]] std::vector<Vec3i> facesAmong(const std::vector<Vec3i>& faces, const Flags& selected);
/// The vertices of the faces whose flag has that value.
[[nodiscard]] Flags verticesOf(const Geometry& mesh, const Flags& selected, bool value = true);
/// The face whose centre is nearest. The mesh must have one.
[[nodiscard]] int nearestFace(const Geometry& mesh, Vec3f position);
/// The mean of its corners', from 0 to 255. The mesh must have colours.
[[nodiscard]] Vec3f colorOf(const Geometry& mesh, Vec3i face);
}  // namespace maquette::mend
