#include "core/sfm/audit.h"

#include <fmt/core.h>

#include <set>
#include <span>

#include "core/base/listing.h"
#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/sfm/links.h"
#include "core/sfm/scene.h"

namespace maquette {
namespace {

constexpr int kGrid = 5, kFewestInCell = 6;
/// Real captures stay under 1.5 once they are mended. At 2.6, cameras were forty times further off than
/// usual.
constexpr double kLargestMisfit = 2;

struct Cell {
    Vec2d sum;
    double squares = 0;
    int count = 0;

    void operator+=(const Cell& other) { sum += other.sum, squares += other.squares, count += other.count; }
};

/// By an analysis of variance over a grid: what the cells' means have beyond chance, against the scatter
/// within them.
struct Variances {
    double smooth = 0, random = 0;

    void add(const Cell& cell) {
        if (cell.count < kFewestInCell) return;
        const double ofMean = squaredNorm(cell.sum) / cell.count,
                     within = (cell.squares - ofMean) / (cell.count - 1);
        smooth += (ofMean - within) / cell.count;
        random += within;
    }
    [[nodiscard]] double pattern() const { return smooth > 0 ? std::sqrt(smooth / random) : 0; }
};

void weighResiduals(const SparseModel& model, Evidence& evidence) {
    // Each part has sums of its own, so that their order does not depend on the threads.
    constexpr std::size_t kParts = 16, kCells = std::size_t{kGrid} * kGrid;
    std::vector<float> errors;
    for (const TiePoint& point : model.points)
        if (point.track.size() >= 3) errors.push_back(point.errorPx);
    evidence.errorPx = median(std::move(errors));
    std::vector<std::vector<Cell>> parts(kParts);
    const std::size_t grain = model.points.size() / kParts + 1;
    parallelRanges(model.points.size(), grain, [&](std::size_t begin, std::size_t end) {
        std::vector<Cell>& cells = parts[begin / grain];
        cells.resize(model.photos.size() * kCells);
        for (const TiePoint& point : std::span(model.points).subspan(begin, end - begin)) {
            if (point.track.size() < 3) continue;
            for (const Observation& seen : point.track) {
                const Lensd& lens = model.lensOf(seen.photo);
                Vec2d residual = lens.residual(model.photos[seen.photo].cameraFromWorld * point.position,
                                               seen.pixel.as<double>());
                // Large blobs and near misses would drown the rest.
                residual = residual * minOf(1.0, 2 * evidence.errorPx / (norm(residual) + 1e-12));
                cells[seen.photo * kCells + sfm::gridCellOf(seen.pixel, lens, kGrid)] +=
                    {residual, squaredNorm(residual), 1};
            }
        }
    });
    std::vector<std::array<Cell, kCells>> cells(model.photos.size());
    for (const std::vector<Cell>& part : parts)
        for (std::size_t i = 0; i < part.size(); ++i) cells[i / kCells][i % kCells] += part[i];
    Variances all;
    for (int photo = 0; photo < int(cells.size()); ++photo) {
        Variances own;
        for (const Cell& cell : cells[photo])
            for (Variances* sum : {&own, &all}) sum->add(cell);
        if (own.pattern() > Evidence::kNoticeablePattern) evidence.patterned.push_back(photo);
    }
    evidence.pattern = all.pattern();
}

Finding linksFinding(const Evidence& evidence, const SfmInput& input) {
    Finding finding{
        "contradicted_matches", evidence.contradicted.empty(),
        "The cameras bear out all of " + counted(evidence.links, "strongest link") + " between photos."};
    if (finding.passed) return finding;
    std::set<int> photos;
    std::vector<std::string> places;
    for (const int link : evidence.contradicted) {
        const PhotoPair& pair = input.pairs[link];
        photos.insert({pair.first, pair.second});
        places.push_back(input.photos[pair.first].name + " with " + input.photos[pair.second].name);
    }
    finding.photos.assign(photos.begin(), photos.end());
    finding.message = fmt::format(
        "The cameras contradict {} of the {} strongest links between photos: {}. Parts that look alike may "
        "be folded "
        "onto each other, or something has moved. Add photos that show those parts together, or mask what "
        "repeats.",
        places.size(), evidence.links, someOf(places));
    return finding;
}

Finding lensFinding(const Evidence& evidence) {
    if (evidence.pattern <= Evidence::kNoticeablePattern || evidence.misfit <= kLargestMisfit)
        return {"lens_misfit", true,
                fmt::format("The lenses fit: matches lie {:.1f} times as far from the cameras' geometry as "
                            "from their own.",
                            evidence.misfit)};
    return {"lens_misfit", false,
            fmt::format(
                "No lens fits the photos: the residuals form a pattern, and matches lie {:.1f} times as "
                "far from the cameras' "
                "geometry as from their own. A given lens may be wrong, or the photos warped or stitched. "
                "Clear camera.intrinsics and camera.lens_file, or take plain photos with the camera at rest.",
                evidence.misfit),
            evidence.patterned};
}

Finding focalFinding(double doubt) {
    // Formal deviations are too small by a few times, and a tenth of the focal length stretches the model
    // visibly.
    constexpr double kLargestDoubt = 0.02;
    if (doubt <= kLargestDoubt)
        return {"open_focal_length", true, "The focal lengths are known, or the photos fix them."};
    return {"open_focal_length", false,
            "The photos do not fix the focal length, and no tag gives it, so the model may be stretched "
            "along the line of sight. Add photos that are turned towards the subject from the side, or set "
            "camera.intrinsics."};
}

}  // namespace

Evidence weigh(const SparseModel& model, const SfmInput& input) {
    Evidence evidence{.placed = model.placedCount()};
    std::vector<int> links = backboneOf(input);
    std::erase_if(links, [&](int link) {
        const PhotoPair& pair = input.pairs[link];
        return !areBothPlaced(model, pair) || pair.inliers.size() < kFewestTellingMatches;
    });
    std::vector<double> misfits(links.size());
    std::vector<std::uint8_t> isContradicted(links.size());
    parallelFor(links.size(), [&](std::size_t i) {
        misfits[i] = misfitOf(model, input, input.pairs[links[i]]);
        isContradicted[i] = contradicts(model, input, input.pairs[links[i]]) ? 1 : 0;
    });
    for (std::size_t i = 0; i < links.size(); ++i)
        if (isContradicted[i] != 0) evidence.contradicted.push_back(links[i]);
    evidence.links = int(misfits.size());
    evidence.misfit = quantile(std::move(misfits), 0.8);
    weighResiduals(model, evidence);
    return evidence;
}

std::optional<Finding> ownPointsFinding(const SparseModel& model) {
    // As far as matching lets a keypoint lie from its line.
    constexpr double kLargestErrorPx = 4;
    std::vector<std::vector<double>> errors(model.photos.size());
    for (const TiePoint& point : model.points) {
        for (const Observation& seen : point.track) {
            const Lensd& lens = model.lensOf(seen.photo);
            const Vec3d inCamera = model.photos[seen.photo].cameraFromWorld * point.position;
            errors[seen.photo].push_back(lens.faces(inCamera)
                                             ? norm(lens.residual(inCamera, seen.pixel.as<double>())) /
                                                   sfm::pixelScale(lens)
                                             : HUGE_VAL);
        }
    }
    std::vector<int> off;
    std::vector<double> medians;
    for (int photo = 0; photo < int(errors.size()); ++photo)
        if (!errors[photo].empty() &&
            medians.emplace_back(median(std::move(errors[photo]))) > kLargestErrorPx)
            off.push_back(photo);
    if (medians.empty()) return {};
    if (off.empty())
        return Finding{"supplied_poses", true,
                       fmt::format("The supplied cameras see the model's points within {:.2f} pixels.",
                                   median(medians))};
    return Finding{
        "supplied_poses", false,
        fmt::format("In {}, the supplied cameras see the model's own points over {:g} pixels from their "
                    "keypoints. Empty points3D, to have the poses tested against the photos and mended.",
                    counted(off.size(), "photo"), kLargestErrorPx),
        off};
}

std::vector<Finding> findingsOf(const Evidence& evidence, const SfmInput& input) {
    // Two photos always agree.
    if (evidence.links < 2) return {};
    return {linksFinding(evidence, input), lensFinding(evidence), focalFinding(evidence.focalDoubt)};
}

}  // namespace maquette
