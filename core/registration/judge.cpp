#include "core/registration/judge.h"

#include <algorithm>

#include "core/align/pair_icp.h"
#include "core/registration/pull.h"

namespace maquette::registration {
namespace {

constexpr int kCoarseSamples = 1024, kFineSamples = 8192;

/// How far apart two surfaces may be and still coincide, in cells. An exact cloud still bends a little, and a
/// cloud of noise must not fit everything.
float toleranceOf(const Captures& captures, const Link& link) {
    constexpr float kFootprints = 2, kTightestCells = 0.15f, kLoosestCells = 0.4f;
    const float noise = std::hypot(float(link.targetFromSource.scale) * captures[link.source].footprint,
                                   captures[link.target].footprint);
    return clampTo(kFootprints * noise / captures.cellOf(link), kTightestCells, kLoosestCells);
}

/// Surfaces that face away from each other are the two sides of a thin part.
bool clashes(const align::Pairing& pair) {
    return (pair.fate == icp::PairFate::TooFar || pair.fate == icp::PairFate::NormalsDisagree) &&
           dot(pair.normal, pair.partnerNormal) > 0;
}

/// The link's source is the smaller capture, so most of the samples that find a partner are its own.
Fit judgeFromSmaller(Captures& captures, const Link& link, Grid grid) {
    const float tolerance = toleranceOf(captures, link);
    std::vector<align::PairJob> jobs;
    std::vector<float> pointAreas;
    for (const Link& way : {link, link.reversed()}) {
        const float cell = captures.cellOf(way), sourceCell = cell / float(way.targetFromSource.scale);
        jobs.push_back(captures.jobFor(way, cell, grid, grid == Grid::Fine ? kFineSamples : kCoarseSamples));
        jobs.back().reach = align::kJudgedReachCells * cell;
        jobs.back().scale = tolerance * cell / align::PairJob::kCutScales;
        pointAreas.push_back(square(captures[way.source].spacingOn(sourceCell, grid) / sourceCell));
    }
    const std::vector<Pairs> pairs = captures.run(jobs);
    Fit fit;
    for (std::size_t way = 0; way < jobs.size(); ++way) {
        const float samples = maxOf(float(jobs[way].samples), 1.0f),
                    area = pointAreas[way] * float(jobs[way].source.count());
        const float shared =
            float(std::ranges::count(pairs[way], icp::PairFate::Inlier, &align::Pairing::fate)) / samples;
        fit.shared += area * shared;
        fit.clashing += area * float(std::ranges::count_if(pairs[way], clashes)) / samples;
        fit.overlap = maxOf(fit.overlap, shared);
    }

    // A ratio of units is a guess too, which a corner of three planes would not bear out.
    const bool mayGrow = !captures.areMeasured(link) || levelOfCell(link.targetFromSource.scale) != 0;
    const Pull pull(pairs[0], jobs[0].scale);
    fit.residual = pull.error;
    fit.unconstrained = pull.unconstrained(mayGrow);

    // Of unrelated surface within reach, about this share lies within the tolerance. Twice that must hold
    // each motion.
    const double least = 2 * tolerance / align::kJudgedReachCells;
    Stiffness clashing = Stiffness::Zero();
    for (const align::Pairing& pair : pairs[0]) {
        if (!clashes(pair)) continue;
        const Motion slope = pull.pivot.slopeAt(pair.point, pair.normal);
        clashing.noalias() += slope * slope.transpose();
    }
    fit.heldByChance =
        eigenvaluesOf((1 - least) * pull.sharedStiffness - least * clashing, mayGrow).minCoeff() <= 0;
    return fit;
}

}  // namespace

double Candidate::merit() const {
    return fit.shared * std::pow(fit.agreement(), align::kAgreementPower);
}

bool Candidate::isCredible(const RegisterOptions& options) const {
    // A start also fixes what the shapes leave free.
    const bool isHeld = options.areIsolated ? fit.unconstrained == 0 : fit.fixesPose();
    return fit.suffices(start, options.minOverlap, options.minAgreement) &&
           ((isHeld && fit.shared >= kFewestCells) || start == align::StartKind::Given);
}

Fit judge(Captures& captures, const Link& link, Grid grid) {
    if (captures.isSourceSmaller(link)) return judgeFromSmaller(captures, link, grid);
    Fit fit = judgeFromSmaller(captures, link.reversed(), grid);
    fit.residual *= float(link.targetFromSource.scale);
    return fit;
}

}  // namespace maquette::registration
