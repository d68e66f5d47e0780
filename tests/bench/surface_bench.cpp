// Times the surface module on the sample scene: bench-surface [auto|cpu|cuda] [PHOTOS] [WIDTH]
#include <fmt/core.h>

#include <cstdlib>

#include "app/backends.h"
#include "core/base/error.h"
#include "core/base/kernel_profile.h"
#include "core/base/stopwatch.h"
#include "core/surface/mesh_health.h"
#include "core/surface/surface.h"
#include "tests/support/solved.h"
#include "tests/surface/captures.h"

namespace maquette {
namespace {

void benchmark(Backend& backend, int photos, int width) {
    const test::Capture capture = test::capture(backend, synthetic::sampleScene(),
                                                synthetic::sampleCameras({photos, width, width * 3 / 4}),
                                                {.noiseFootprints = 0.3f, .outlierShare = 0.002f});
    const DeviceCloud cloud = capture.cloud.upload(backend);
    fmt::print("{}: {} samples\n", backend.deviceName(), cloud.positions.size());
    for (const char* run : {"first", "second"}) {
        const Stopwatch stopwatch;
        const DeviceMesh mesh = test::meshFromCloud(backend, cloud, capture.views());
        backend.synchronize();
        fmt::print("{} run: {:.3f} s, {} faces\n", run, stopwatch.seconds(), mesh.faces.size());
    }
    KernelProfile profile;
    backend.setProfile(&profile);
    const MeshHealth health = meshHealth(download(test::meshFromCloud(backend, cloud, capture.views())));
    backend.setProfile(nullptr);
    fmt::print("{}; pieces: {}\n{}", health.sound() ? "sound" : "NOT SOUND", health.pieces, profile.table());
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) {
    try {
        const auto chosen = maquette::chooseBackend(argc > 1 ? argv[1] : "auto");
        maquette::benchmark(*chosen.backend, argc > 2 ? std::atoi(argv[2]) : 12,
                            argc > 3 ? std::atoi(argv[3]) : 800);
    } catch (const maquette::Error& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
