#include "core/align/merge.h"

#include "core/align/merge_kernels.h"
#include "core/align/scan.h"
#include "core/base/cloud_snapshot.h"
#include "core/base/color.h"
#include "core/base/joined_clouds.h"
#include "core/base/launch.h"

namespace maquette {
namespace {

/// Keeps the mean position and the last colour of each cell.
void thinTo(align::ScanPoints& scan, int most) {
    constexpr int kProbedCells = 2000;  // The size for these is quick to find, and scales to any number.
    constexpr float kOvershoot = 1.1f;  // So that few rounds are needed.
    if (std::ssize(scan.positions) <= most) return;
    float cell = align::cellSizeFor(scan.positions, kProbedCells) * std::sqrt(kProbedCells / float(most));
    align::Thinned thinned;
    do {
        thinned = align::thin(scan.positions, {}, cell);
        cell *= kOvershoot * std::sqrt(float(thinned.positions.size()) / float(most));
    } while (std::ssize(thinned.positions) > most);
    std::vector<Rgba8> colors(thinned.positions.size());
    for (std::size_t i = 0; i < scan.colors.size(); ++i) colors[thinned.cellOfPoint[i]] = scan.colors[i];
    scan = {.positions = std::move(thinned.positions), .colors = std::move(colors)};
}

}  // namespace

MergeSolver::MergeSolver(Backend& backend, const Alignment& alignment, std::function<Input(int)> load,
                         const MergeOptions& options)
    : backend_(backend), alignment_(alignment), load_(std::move(load)), options_(options) {
    for (int scan = 0; scan < std::ssize(alignment.scans); ++scan)
        if (alignment.scans[scan].fate == ScanFate::Placed) placed_.push_back(scan);
}

StepRecord MergeSolver::step(Watch watch) {
    constexpr int kFewestPoints = 100;  // Of one scan, however many share the budget.
    const int scan = placed_[parts_.size()];
    auto [points, sample] = load_(scan);
    align::dropStrays(points, alignment_.cell);
    points.colors.resize(points.positions.size(), plainGrey());
    thinTo(points, maxOf(options_.maxPoints / int(placed_.size()), kFewestPoints));

    const align::PointTree guideTree(sample->positions.download()), tree(points.positions);
    align::Surface guide(backend_, guideTree), surface(backend_, tree);
    guide.normals.upload(guideTree.inOrder(sample->normals.download()));
    align::fitNormals(backend_, surface, guide.view());
    forEach(backend_, surface.points.count(),
            align::MoveToWorld{alignment_.scans[scan].worldFromScan.as<float>(),
                               options_.flipNormals ? -1.0f : 1.0f, surface.points, surface.normals});
    parts_.push_back({std::move(surface.points), std::move(surface.normals),
                      Buffer<Rgba8>(backend_, tree.inOrder(points.colors)), std::move(surface.spacings),
                      Buffer<float>(backend_, std::vector<float>(tree.points.size(), 1))});

    double total = 0;
    for (const DeviceCloud& part : parts_) total += part.positions.count();
    StepRecord record{.phase = "fuse",
                      .progress = float(parts_.size()) / float(placed_.size()),
                      .photo = scan,
                      .values = {{"points", total}}};
    if (watch == Watch::Snapshots) record.snapshot = snapshotOf(backend_, cloud());
    return record;
}

DeviceCloud MergeSolver::cloud() const {
    return joinedClouds(backend_, parts_);
}

}  // namespace maquette
