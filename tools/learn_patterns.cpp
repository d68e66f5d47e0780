// Learns the tests of the orb and latch descriptors from synthetic images, and prints them as source:
//
//     build/bin/learn-patterns | clang-format --assume-filename=patterns.cpp > core/features/patterns.cpp
//
// Random tests are rated by how much more often they agree on two views of one corner than on two different
// corners. The best are taken in turn, passing over those that resemble one already taken.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bitset>

#include "core/base/launch.h"
#include "core/base/random.h"
#include "core/features/comparison_kernel.h"
#include "core/features/feature_solver.h"
#include "core/features/lone_worker.h"
#include "core/synthetic/leaf_image.h"

namespace maquette {
namespace {

constexpr std::uint32_t kSeed = 1;
constexpr int kPairs = 8192, kCandidates = 20'000, kImageSide = 400;

struct View {
    Image<float> grey{kImageSide, kImageSide};
    std::vector<Keypoint> keypoints;
    ScaleSpace space;

    /// The back end is the CPU, so host images serve as its memory.
    View(Backend& backend, const synthetic::LeafImageOptions& picture)
        : space(backend, grey.view(), kImageSide, false) {
        const Image<std::uint8_t> image = drawLeafImage(picture);
        std::copy(image.pixels.begin(), image.pixels.end(), grey.pixels.begin());
        keypoints =
            findFeatures(backend, grey.view(), {.detector = DetectorKind::Orb, .maxCount = 800}).keypoints;
        space.buildAll();
    }
};

template <class Test>
using Patch = std::array<float, Test::kSide * Test::kSide>;

template <class Test>
Patch<Test> patchAt(const View& view, const Keypoint& keypoint) {
    Patch<Test> patch;
    PatchFrame(view.space.view(), keypoint, Test::kBlur)
        .template sample<Test::kSide>(LoneWorker{}, Test::kStep, patch.data());
    return patch;
}

/// Allows for the errors that a detector makes, since the tests must bear them.
bool sameCorner(const Keypoint& first, const Keypoint& second, const Mat3f& secondFromFirst) {
    const Vec3f position = secondFromFirst * homogeneous(first.position);
    const Vec3f axis = secondFromFirst * Vec3f{std::cos(first.angle), std::sin(first.angle), 0} * first.scale;
    return norm(Vec2f{position.x, position.y} - second.position) < second.scale &&
           std::abs(std::log(norm(axis) / second.scale)) < 0.3f &&
           std::cos(std::atan2(axis.y, axis.x) - second.angle) > std::cos(0.4f);
}

/// Two patches in a row show the same corner.
template <class Test>
std::vector<Patch<Test>> matchingPatches(Backend& backend) {
    std::vector<Patch<Test>> patches;
    for (std::uint32_t round = 0; patches.size() < 2 * kPairs; ++round) {
        Random random(kSeed, round);
        const Mat3f secondFromFirst =
            synthetic::affineAboutMiddle(kImageSide, kImageSide, random.uniform(0, 6.28f),
                                         random.uniform(0.8f, 1.3f), random.uniform(0.65f, 1));
        const View first(backend, {kImageSide, kImageSide, kSeed + round, Mat3f::identity(), 3, 1});
        const View second(backend, {kImageSide, kImageSide, kSeed + round, secondFromFirst, 3, 2});
        for (const Keypoint& keypoint : first.keypoints) {
            const auto twin = std::find_if(
                second.keypoints.begin(), second.keypoints.end(),
                [&](const Keypoint& other) { return sameCorner(keypoint, other, secondFromFirst); });
            if (twin == second.keypoints.end()) continue;
            patches.push_back(patchAt<Test>(first, keypoint));
            patches.push_back(patchAt<Test>(second, *twin));
        }
    }
    return patches;
}

std::uint16_t randomSample(Random& random, int range, int side) {
    const int row = random.below(range);
    return std::uint16_t(row * side + random.below(range));
}

void randomise(Random& random, PixelPair& test) {
    for (std::uint16_t* sample : {&test.first, &test.second})
        *sample = randomSample(random, PixelPair::kSide, PixelPair::kSide);
}

void randomise(Random& random, PatchTriplet& test) {
    for (std::uint16_t* sample : {&test.anchor, &test.first, &test.second})
        *sample =
            randomSample(random, PatchTriplet::kSide - PatchTriplet::kPatchSide + 1, PatchTriplet::kSide);
}

template <class Test>
struct RatedTest {
    Test test;
    std::bitset<kPairs> outcomes, twinOutcomes;
    double share = 0;  ///< Of outcomes that are true.
    double merit = 0;
};

template <class Test>
double correlation(const RatedTest<Test>& a, const RatedTest<Test>& b) {
    const double both = double((a.outcomes & b.outcomes).count()) / kPairs;
    return (both - a.share * b.share) / std::sqrt(a.share * (1 - a.share) * b.share * (1 - b.share));
}

/// The best first.
template <class Test>
std::vector<RatedTest<Test>> rateRandomTests(const std::vector<Patch<Test>>& patches) {
    std::vector<RatedTest<Test>> rated(kCandidates);
    Random random(kSeed);
    for (RatedTest<Test>& candidate : rated) randomise(random, candidate.test);
    parallelRanges(kCandidates, 1000, [&](std::size_t begin, std::size_t end) {
        vectorised([&] {
            for (int pair = 0; pair < kPairs; ++pair)
                for (std::size_t i = begin; i < end; ++i) {
                    rated[i].outcomes[pair] = rated[i].test(patches[2 * pair].data());
                    rated[i].twinOutcomes[pair] = rated[i].test(patches[2 * pair + 1].data());
                }
        });
    });
    for (auto& [test, outcomes, twinOutcomes, share, merit] : rated) {
        share = double(outcomes.count()) / kPairs;
        merit = 2 * share * (1 - share) - double((outcomes ^ twinOutcomes).count()) / kPairs;
    }
    std::stable_sort(rated.begin(), rated.end(),
                     [](const auto& a, const auto& b) { return a.merit > b.merit; });
    rated.resize(kCandidates / 2);
    return rated;
}

template <class Test>
std::vector<Test> learn(Backend& backend) {
    const std::vector<RatedTest<Test>> rated = rateRandomTests<Test>(matchingPatches<Test>(backend));
    for (int percent = 30;; percent += 2) {
        std::vector<Test> pattern;
        std::vector<const RatedTest<Test>*> taken;
        vectorised([&] {
            for (const RatedTest<Test>& candidate : rated) {
                const auto resembles = [&](const auto* other) {
                    return 100 * std::abs(correlation(candidate, *other)) > percent;
                };
                if (std::any_of(taken.begin(), taken.end(), resembles)) continue;
                taken.push_back(&candidate);
                pattern.push_back(candidate.test);
                if (pattern.size() == Test::kBits) return;
            }
        });
        if (pattern.size() == Test::kBits) return pattern;
    }
}

}  // namespace
}  // namespace maquette

int main() {
    const auto backend = maquette::makeCpuBackend();
    fmt::print("// Written by tools/learn_patterns.cpp.\n#include \"core/features/patterns.h\"\n\n");
    fmt::print("namespace maquette {{\n\nconst PixelPair kOrbPattern[PixelPair::kBits] = {{");
    for (const auto& test : maquette::learn<maquette::PixelPair>(*backend))
        fmt::print("{{{}, {}}},", test.first, test.second);
    fmt::print("}};\n\nconst PatchTriplet kLatchPattern[PatchTriplet::kBits] = {{");
    for (const auto& test : maquette::learn<maquette::PatchTriplet>(*backend))
        fmt::print("{{{}, {}, {}}},", test.anchor, test.first, test.second);
    fmt::print("}};\n\n}}  // namespace maquette\n");
}
