#pragma once

#include "core/base/geometry.h"
#include "core/base/solver.h"
#include "core/texture/options.h"
#include "core/texture/quadric.h"

namespace maquette {

/// Collapses edges, many in each step, until the mesh is within its budget or no edge can go without a fold
/// or a change of topology. docs/algorithms/texture.md describes the method.
class SimplifySolver final : public Solver {
public:
    /// The mesh is copied. It needs no normals and no colours.
    SimplifySolver(Backend& backend, const DeviceMesh& mesh, const SimplifyOptions& options = {});

    [[nodiscard]] SimplifyOptions& options() { return options_; }
    [[nodiscard]] bool finished() const override {
        return stuck_ || mesh_.faces.count() <= options_.maxFaces;
    }
    StepRecord step(Watch watch) override;
    /// The mesh so far, with normals and without unused vertices.
    [[nodiscard]] DeviceMesh mesh() const;

private:
    Backend& backend_;
    SimplifyOptions options_;
    DeviceMesh mesh_;
    Buffer<texture::Quadric> quadrics_;
    int initialFaces_;
    int round_ = 0;
    bool stuck_ = false;
};

[[nodiscard]] DeviceMesh simplified(Backend& backend, const DeviceMesh& mesh, const SimplifyOptions& options);

}  // namespace maquette
