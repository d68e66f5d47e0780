#pragma once

#include "core/base/geometry.h"
#include "core/base/solver.h"
#include "core/texture/options.h"
#include "core/texture/quadric.h"

namespace maquette {

namespace surface {
struct Fans;
}
namespace texture {
struct CheapEdges;
}

/// What a mesh that is far lighter than its source needs.
struct SimplifyAims {
    /// A distance counts the same everywhere, rather than in units of the edges there.
    bool isEven = false;
    /// If positive, a bound on the error in the mesh's units, which rises only as far as the budget needs.
    float firstBound = 0;
    /// Empty, or 1 for each vertex that must stay as it is.
    std::vector<std::uint8_t> pinned;
};

/// Collapses edges, many in each step, until the mesh is within its budget or no edge can go without a fold,
/// a change of topology or too large an error. docs/methods.md describes the method.
class SimplifySolver final : public Solver {
public:
    /// The mesh is copied. It needs no normals and no colours.
    SimplifySolver(Backend& backend, const DeviceMesh& mesh, const SimplifyOptions& options = {},
                   const SimplifyAims& aims = {});

    /// The bound on the error is the one that it has started with.
    [[nodiscard]] SimplifyOptions& options() { return options_; }
    [[nodiscard]] bool finished() const override { return stuck_ || mesh_.faces.count() <= budget(); }
    /// The most faces that it is to leave.
    [[nodiscard]] int budget() const { return options_.budgetFor(initialFaces_); }
    StepRecord step(Watch watch) override;
    /// The mesh so far, with normals and without unused vertices.
    [[nodiscard]] DeviceMesh mesh() const;

private:
    void start(surface::Fans fans);
    /// Returns the share of the collapses that the bound has undone.
    double collapse(const texture::CheapEdges& rule, surface::Fans fans);
    /// False if it cannot rise, or has held nothing back.
    bool raiseBound();

    Backend& backend_;
    SimplifyOptions options_;
    DeviceMesh mesh_;
    Buffer<texture::Quadric> quadrics_;
    bool isEven_;
    Buffer<std::uint8_t> pinned_;
    float bound_ = 0, highestBound_ = 0;  ///< 0 for none.
    Buffer<Vec3f> witnesses_;
    Buffer<int> heldFaces_;
    Buffer<float> refusedCosts_;
    bool hasRefused_ = false;
    int initialFaces_;
    int round_ = 0;
    bool stuck_ = false;
};

/// How far the vertices of a full mesh lie from a simplified one, in their units.
struct SimplifyError {
    float largest = 0, mean = 0;
    float size = 0;  ///< The diagonal of the box around the full mesh.

    [[nodiscard]] double shareOf(float length) const { return size > 0 ? length / size : 0; }
};
[[nodiscard]] SimplifyError simplifyErrorOf(Backend& backend, const DeviceMesh& full,
                                            const DeviceMesh& light);

}  // namespace maquette
