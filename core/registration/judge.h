#pragma once

#include "core/registration/captures.h"
#include "core/registration/options.h"

namespace maquette::registration {

/// Areas are in cells, and the residual is in the target's unit.
struct Fit : align::Fit {
    /// Some motion is held only by parts that coincide no more often than by chance, as when two floors lie
    /// on each other and what stands on them differs.
    bool heldByChance = false;

    [[nodiscard]] bool fixesPose() const { return unconstrained == 0 && !heldByChance; }
};

/// One way in which two captures may fit.
struct Candidate {
    Link link;
    align::StartKind start = align::StartKind::Searched;
    Fit fit;

    /// Which of two candidates is trusted first.
    [[nodiscard]] double merit() const;
    [[nodiscard]] bool isCredible(const RegisterOptions& options) const;
};

/// Looks from both ends of the link.
[[nodiscard]] Fit judge(Captures& captures, const Link& link, Grid grid);

}  // namespace maquette::registration
