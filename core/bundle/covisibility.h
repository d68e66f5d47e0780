#pragma once

#include "core/bundle/unknowns.h"

namespace maquette::bundle {

/// For each camera, in rising order, those with which it shares a point. It lists itself if it sees one
/// point twice.
using Covisibility = std::vector<std::vector<int>>;

[[nodiscard]] Covisibility findCovisibility(Backend& backend, const Tracks& tracks);

/// Reverse Cuthill-McKee: an order of the cameras that keeps the reduced matrix near its diagonal.
[[nodiscard]] std::vector<int> bandedOrder(const Covisibility& covisibility);

/// For each row of the reduced matrix, its first entry that may not be zero.
[[nodiscard]] std::vector<int> firstColumns(const Covisibility& covisibility, const Unknowns& unknowns);

}  // namespace maquette::bundle
