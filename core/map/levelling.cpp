#include "core/map/levelling.h"

#include "core/base/image.h"
#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/texture/exposure.h"

namespace maquette::maps {
namespace {

constexpr int kRounds = 8, kSweeps = 4;
/// A reading that is off by this logarithm counts half: it shows a car that has moved, not the exposure.
constexpr float kOutlier = 0.1f;
/// In readings: how firmly a node holds to its neighbours, and to no correction at all.
constexpr float kStiffness = 1, kRest = 0.05f;
constexpr int kSide = GainLattice::kSide;

/// One sample in one photo.
struct Reading {
    int sample = 0;
    CellQuad quad{{}, 1, 1};
    Vec3f color;  ///< Its logarithm, less the smooth gain.
    float trust = 0, weight = 0;
};

/// Cloud shadows and the sheen of a field follow no smooth law over a photo, so each gets a lattice as well.
/// It alternates between the samples' true colours and the lattices.
class LatticeFit {
public:
    LatticeFit(const std::vector<texture::FaceSample>& samples, std::vector<MapCamera>& cameras)
        : samples_(samples),
          cameras_(cameras),
          readings_(samples.size() * kCandidates),
          ofViews_(cameras.size()),
          truths_(samples.size()) {
        for (std::size_t sample = 0; sample < samples.size(); ++sample)
            for (int slot = 0; slot < countOf(sample); ++slot)
                ofViews_[samples[sample].candidates.views[slot]].push_back(int(sample) * kCandidates + slot);
        parallelFor(cameras.size(), [&](std::size_t view) {
            for (const int index : ofViews_[view]) read(index, cameras_[view]);
        });
    }

    void solve() {
        for (int round = 0; round < kRounds; ++round) {
            parallelRanges(samples_.size(), 512, [&](std::size_t begin, std::size_t end) {
                for (std::size_t sample = begin; sample < end; ++sample) fitSample(sample);
            });
            parallelFor(cameras_.size(), [&](std::size_t view) { fitLattice(view); });
        }
    }

private:
    [[nodiscard]] int countOf(std::size_t sample) const {
        const int count = samples_[sample].candidates.count();
        return count >= 2 ? count : 0;
    }

    void read(int index, const MapCamera& camera) {
        // Photos must agree best where they are used.
        constexpr float kHalvingCost = 0.3f;
        const auto& [centre, seen] = samples_[index / kCandidates];
        const int slot = index % kCandidates;
        const Vec2f pixel = camera.view.project(centre);
        const auto logOf = [](int value) { return std::log(float(value) + texture::kBlackOffset); };
        const Rgba8 color = seen.colors[slot];
        const float trust = 1 / (1 + square((seen.costs[slot] - seen.costs[0]) / kHalvingCost));
        readings_[index] = {index / kCandidates, GainLattice::quadAt(pixel, camera.view.lens),
                            Vec3f{logOf(color.r), logOf(color.g), logOf(color.b)} - camera.smoothGain(pixel),
                            trust, trust};
    }

    void fitSample(std::size_t sample) {
        Reading* const own = &readings_[sample * kCandidates];
        const int count = countOf(sample);
        Vec3f colors[kCandidates], sum;
        float total = 1e-12f;
        for (int slot = 0; slot < count; ++slot) {
            colors[slot] = own[slot].color -
                           cameras_[samples_[sample].candidates.views[slot]].lattice.at(own[slot].quad);
            sum += colors[slot] * own[slot].weight;
            total += own[slot].weight;
        }
        truths_[sample] = sum / total;
        for (int slot = 0; slot < count; ++slot)
            own[slot].weight =
                own[slot].trust / (1 + squaredNorm(colors[slot] - truths_[sample]) / (3 * square(kOutlier)));
    }

    void fitLattice(std::size_t view) {
        GainLattice& lattice = cameras_[view].lattice;
        Image<Vec3f> sums(kSide, kSide);
        Image<float> totals(kSide, kSide);
        const ImageView<Vec3f> nodes{lattice.nodes, kSide, kSide, kSide};
        for (const int index : ofViews_[view]) {
            const Reading& reading = readings_[index];
            const Vec3f misfit = reading.color - truths_[reading.sample] - lattice.at(reading.quad);
            for (int corner = 0; corner < 4; ++corner) {
                const float weight = reading.weight * reading.quad.share(corner);
                reading.quad.in(sums.view(), corner) += (reading.quad.in(nodes, corner) + misfit) * weight;
                reading.quad.in(totals.view(), corner) += weight;
            }
        }
        for (int sweep = 0; sweep < kSweeps; ++sweep)
            for (int y = 0; y < kSide; ++y)
                for (int x = 0; x < kSide; ++x) {
                    const Vec3f around = nodes.clamped(x - 1, y) + nodes.clamped(x + 1, y) +
                                         nodes.clamped(x, y - 1) + nodes.clamped(x, y + 1);
                    nodes(x, y) =
                        (sums(x, y) + around * (kStiffness / 4)) / (totals(x, y) + kStiffness + kRest);
                }
    }

    const std::vector<texture::FaceSample>& samples_;
    std::vector<MapCamera>& cameras_;
    std::vector<Reading> readings_;
    std::vector<std::vector<int>> ofViews_;
    std::vector<Vec3f> truths_;
};

}  // namespace

void levelCameras(const std::vector<texture::FaceSample>& samples, std::vector<MapCamera>& cameras) {
    std::vector<texture::View> views;
    for (const MapCamera& camera : cameras) views.push_back(camera.view);
    // The smooth model has few numbers, which a part of the samples settles.
    const std::vector<texture::Exposure> exposures =
        texture::fitExposures(thinned(samples, samples.size() / 4 + 1), views);
    for (std::size_t view = 0; view < cameras.size(); ++view) cameras[view].view.exposure = exposures[view];
    LatticeFit(samples, cameras).solve();
}

double colorStepOf(const std::vector<texture::FaceSample>& samples, const std::vector<MapCamera>& cameras) {
    constexpr std::size_t kEnough = 5000;
    std::vector<float> steps;
    for (const texture::FaceSample& sample : thinned(samples, kEnough)) {
        const auto colorIn = [&](int slot) {
            const MapCamera& camera = cameras[sample.candidates.views[slot]];
            return camera.levelled(toFloats(sample.candidates.colors[slot]),
                                   camera.view.project(sample.centre));
        };
        if (sample.candidates.count() >= 2) steps.push_back(norm(colorIn(0) - colorIn(1)) / std::sqrt(3.0f));
    }
    return median(steps);
}

}  // namespace maquette::maps
