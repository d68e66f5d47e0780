// Comparisons a second of the exact search for the best two descriptors, on random bits.
//
//     bench-hamming [cpu|cuda]
#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "app/backends.h"
#include "core/base/launch.h"
#include "core/base/random.h"
#include "core/matching/nearest.h"

#ifdef MAQUETTE_WITH_OPENCV
#include <opencv2/features2d.hpp>
#endif

namespace maquette {
namespace {

struct Timing {
    double seconds = 0, processorSeconds = 0;
};

/// The medians of several runs, after one to warm up.
template <class Action>
Timing timeOf(int runs, const Action& action) {
    action();
    std::vector<double> wall, processor;
    for (int run = 0; run < runs; ++run) {
        const Stopwatch stopwatch;
        const std::clock_t start = std::clock();
        action();
        wall.push_back(stopwatch.seconds());
        processor.push_back(double(std::clock() - start) / CLOCKS_PER_SEC);
    }
    std::sort(wall.begin(), wall.end());
    std::sort(processor.begin(), processor.end());
    return {wall[runs / 2], processor[runs / 2]};
}

std::vector<std::uint32_t> randomDescriptors(int count, int bits, std::uint32_t seed) {
    Random random(seed);
    std::vector<std::uint32_t> words(std::size_t(count) * bits / 32);
    for (std::uint32_t& word : words) word = random.bits();
    return words;
}

void print(const char* name, int bits, int queryCount, int targetCount, Timing timing) {
    fmt::print("{:9} {:4} bits {:6} x {:5}: {:8.3f} ms ({:7.1f} ms of processor time), {:7.1f} G/s\n", name,
               bits, queryCount, targetCount, timing.seconds * 1e3, timing.processorSeconds * 1e3,
               double(queryCount) * targetCount / timing.seconds / 1e9);
}

Timing measure(Backend& backend, HammingPath path, int bits, int queryCount, int targetCount) {
    const Buffer<std::uint32_t> queries(backend, randomDescriptors(queryCount, bits, 1));
    const Buffer<std::uint32_t> targets(backend, randomDescriptors(targetCount, bits, 2));
    Buffer<BestTwo> results(backend, queryCount);
    const Buffer<Search> searches(
        backend, std::vector{Search{queries.span().data, nullptr, targets.span().data, results.span().data,
                                    queryCount, targetCount}});
    const Timing timing = timeOf(5, [&] {
        runTuned(backend, FindNearest{searches, bits, queryCount, path});
        backend.synchronize();
    });
    print(path == HammingPath::Fastest ? "fastest" : "popcount", bits, queryCount, targetCount, timing);
    return timing;
}

void compareWithOpenCv([[maybe_unused]] int bits, [[maybe_unused]] int count, [[maybe_unused]] Timing ours) {
#ifdef MAQUETTE_WITH_OPENCV
    std::vector<std::uint32_t> queries = randomDescriptors(count, bits, 1),
                               targets = randomDescriptors(count, bits, 2);
    const Timing theirs = timeOf(3, [&] {
        std::vector<std::vector<cv::DMatch>> matches;
        cv::BFMatcher(cv::NORM_HAMMING)
            .knnMatch(cv::Mat(count, bits / 8, CV_8U, queries.data()),
                      cv::Mat(count, bits / 8, CV_8U, targets.data()), matches, 2);
    });
    print("BFMatcher", bits, count, count, theirs);
    fmt::print("    {:.1f} times as fast as OpenCV ({:.1f} by processor time)\n",
               theirs.seconds / ours.seconds, theirs.processorSeconds / ours.processorSeconds);
#endif
}

void run(Backend& backend) {
    fmt::print("{}\n", backend.deviceName());
    for (const int bits : {256, 512, 1024, 2048}) {
        const Timing small = measure(backend, HammingPath::Fastest, bits, 8192, 8192);
        if (backend.kind() == BackendKind::Cpu) {
            if (bits <= 512) compareWithOpenCv(bits, 8192, small);
            continue;
        }
        measure(backend, HammingPath::Fastest, bits, 65'536, 65'536);
        measure(backend, HammingPath::Fastest, bits, 524'288, 65'536);
        measure(backend, HammingPath::Popcount, bits, 65'536, 65'536);
    }
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) {
    maquette::run(*maquette::chooseBackend(argc > 1 ? argv[1] : "auto").backend);
}
