#pragma once

#include "core/base/geometry.h"
#include "core/base/similarity.h"
#include "core/base/sparse_model.h"

namespace maquette {

void transform(SparseModel& model, const Similarity& newFromOld);
void transform(Geometry& geometry, const Similarity& newFromOld);

/// Keeps only the photos that are placed, and their lenses. Returns the number that each had before.
std::vector<int> dropUnplaced(SparseModel& model);

/// Photos whose lenses differ only in how their shutters rolled share one again, at rest.
[[nodiscard]] SparseModel withoutSpins(SparseModel model);

/// Adds a model's lenses and points to a larger one, and puts its photo `i` at `places[i]` there.
void insertModel(SparseModel& whole, SparseModel part, const std::vector<int>& places);

}  // namespace maquette
