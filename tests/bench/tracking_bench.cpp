// Times ICP and tracking on a recording's decoded frames: bench-tracking auto|cpu|cuda FOLDER
// [UNITS_PER_METRE]
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "app/backends.h"
#include "core/base/error.h"
#include "core/base/kernel_profile.h"
#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/io/image_file.h"
#include "core/project/recordings.h"
#include "core/tracking/tracker.h"

namespace maquette {
namespace {

using Frames = std::vector<std::shared_ptr<const tracking::FrameImages>>;

constexpr float kVoxelSizeM = 0.01f;

Frames decode(const char* folder) {
    const std::vector<Input> inputs = findRecording(folder);
    require(inputs.size() >= 2, "the folder holds a recording");
    Frames frames(inputs.size());
    parallelFor(inputs.size(), [&](std::size_t i) {
        frames[i] = std::make_shared<tracking::FrameImages>(tracking::FrameImages{
            readDepthImage(inputs[i].path), readPhoto(inputs[i].companions.at("color"))});
    });
    return frames;
}

void print(const char* what, std::vector<double> seconds) {
    std::sort(seconds.begin(), seconds.end());
    fmt::print("{}: median {:.0f} µs, mean {:.0f} µs\n", what, 1e6 * seconds[seconds.size() / 2],
               1e6 * std::accumulate(seconds.begin(), seconds.end(), 0.0) / double(seconds.size()));
}

/// Each frame against the one before, from the host's call until the result is ready.
void timeAlignments(Backend& backend, const tracking::Sensor& sensor, const Frames& frames) {
    std::array pyramids{icp::DepthPyramid(backend, sensor.depthCamera),
                        icp::DepthPyramid(backend, sensor.depthCamera)};
    std::vector<double> preparing, withColor, withoutColor;
    const auto timed = [&](const auto& work) {
        const Stopwatch stopwatch;
        work();
        backend.synchronize();
        return stopwatch.seconds();
    };
    const std::size_t count =
        backend.kind() == BackendKind::Cuda ? frames.size() : minOf<std::size_t>(frames.size(), 8);
    for (std::size_t i = 0; i < count; ++i) {
        preparing.push_back(timed([&] {
            const tracking::Frame frame = uploadFrame(backend, sensor, *frames[i]);
            pyramids[i % 2].build(frame.depth.pixels, frame.color.pixels);
        }));
        const auto align = [&](float colorWeight) {
            icp::ProjectiveIcp(backend, pyramids[i % 2], pyramids[1 - i % 2], {},
                               {.colorWeight = colorWeight, .toleranceM = 0})
                .runToEnd();
        };
        if (i == 0) continue;
        withColor.push_back(timed([&] { align(1); }));
        withoutColor.push_back(timed([&] { align(0); }));
    }
    print("upload and pyramid", preparing);
    print("19 iterations", withColor);
    print("19 iterations without colour", withoutColor);
}

std::vector<double> track(Backend& backend, const tracking::Sensor& sensor, const Frames& frames) {
    tracking::Tracker tracker(backend, sensor, kVoxelSizeM, int(frames.size()),
                              [&](int frame) { return frames[frame]; });
    std::vector<double> seconds;
    while (!tracker.finished()) {
        const Stopwatch stopwatch;
        const std::string phase = tracker.step(Watch::None).phase;
        if (phase == "link") break;
        if (phase == "frame") seconds.push_back(0);
        backend.synchronize();
        seconds.back() += stopwatch.seconds();
    }
    return seconds;
}

void benchmark(Backend& backend, const Frames& frames, float unitsPerMetre) {
    const Image<std::uint16_t>& depth = frames.front()->depth;
    const Pinhole camera = Pinhole{525, 525, 320, 240, 640, 480}.resized(depth.width, depth.height);
    const tracking::Sensor sensor{
        .depthCamera = camera, .colorCamera = camera, .unitsPerMetre = unitsPerMetre};
    fmt::print("{}: {} frames of {}×{}\n", backend.deviceName(), frames.size(), depth.width, depth.height);
    timeAlignments(backend, sensor, frames);
    print("upload, track and fuse, first run", track(backend, sensor, frames));
    print("upload, track and fuse, second run", track(backend, sensor, frames));
    KernelProfile profile;
    backend.setProfile(&profile);
    track(backend, sensor, frames);
    backend.setProfile(nullptr);
    fmt::print("{}", profile.table());
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) {
    try {
        maquette::require(argc > 2, "a back end and a folder are named");
        const auto chosen = maquette::chooseBackend(argv[1]);
        maquette::benchmark(*chosen.backend, maquette::decode(argv[2]),
                            argc > 3 ? float(std::atof(argv[3])) : 1000);
    } catch (const maquette::Error& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
