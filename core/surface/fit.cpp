#include "core/surface/fit.h"

#include <fmt/core.h>

#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/raster/raster.h"

namespace maquette {

Pinhole surface::glanceOf(const Pinhole& camera, int longestSide) {
    const int shrink = ceilDiv(maxOf(camera.width, camera.height), longestSide);
    return camera.resized(ceilDiv(camera.width, shrink), ceilDiv(camera.height, shrink));
}

SurfaceFit surfaceFitOf(Backend& backend, const DeviceMesh& mesh, const std::vector<DepthView>& views) {
    using surface::SumFit;
    const std::vector<DepthView> chosen = thinned(views, kFitViews);
    Buffer<SumFit::Sum> sums(backend, chosen.size());
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        const MeshImage image = rasterise(backend, mesh.positions, mesh.faces,
                                          surface::glanceOf(chosen[i].camera), chosen[i].cameraFromWorld);
        sumOver(backend, image.faces.pixels.count(), SumFit{chosen[i], image.depth.view()},
                sums.span().subspan(i, 1));
    }
    SumFit::Sum total;
    for (const SumFit::Sum& sum : sums.download()) total += sum;
    return {total[SumFit::Pixels], total[SumFit::Covered], total[SumFit::Measured],
            total[SumFit::MeasuredAndCovered], total[SumFit::Hidden]};
}

std::vector<Finding> findingsOf(const SurfaceFit& fit, bool isCut) {
    // A turntable's backdrop and a sensor's far range are measured, and rightly left out, so most may go.
    constexpr double kLeastKept = 0.2;
    // Outlines and thin parts cost a sound mesh up to a tenth.
    constexpr double kMostHidden = 1.0 / 3;
    std::vector<Finding> findings;
    if (fit.measured > 0 && !isCut) {
        const double kept = double(fit.measuredAndCovered) / fit.measured;
        Finding& finding = findings.emplace_back(Finding{
            "surface_coverage", kept >= kLeastKept,
            fmt::format("The surface covers {:.0f} % of the views, and {:.0f} % of what has a depth in them.",
                        100.0 * fit.covered / fit.pixels, 100 * kept)});
        if (!finding.passed)
            finding.message +=
                " The rest was too scattered to mesh: capture it again from closer by, with more "
                "overlap, or lower mesh.min_piece.";
    }
    if (fit.measuredAndCovered > 0) {
        const double hidden = double(fit.hidden) / fit.measuredAndCovered;
        Finding& finding = findings.emplace_back(
            Finding{"surface_misfit", hidden <= kMostHidden,
                    fmt::format("The views see through {:.0f} % of the surface before them.", 100 * hidden)});
        if (!finding.passed)
            finding.message +=
                " Something moved, or the cameras are misplaced: look for doubled walls, and "
                "disable the inputs that make them.";
    }
    return findings;
}

}  // namespace maquette
