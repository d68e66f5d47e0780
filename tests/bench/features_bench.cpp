// bench-features PHOTO [cpu|cuda] [KEY=VALUE]...: times the features of a photo that is already on the
// device.
#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "app/backends.h"
#include "core/base/error.h"
#include "core/base/kernel_profile.h"
#include "core/base/stopwatch.h"
#include "core/features/feature_solver.h"
#include "core/io/image_file.h"

namespace maquette {
namespace {

void measure(Backend& backend, const DeviceImage<Rgba8>& photo, const FeatureOptions& options) {
    const std::size_t count = findFeatures(backend, photo.view(), options).keypoints.size();
    std::vector<double> seconds(backend.kind() == BackendKind::Cuda ? 31 : 3);
    const std::clock_t start = std::clock();
    for (double& time : seconds) {
        const Stopwatch stopwatch;
        static_cast<void>(findFeatures(backend, photo.view(), options));
        time = stopwatch.seconds();
    }
    const double processorSeconds = double(std::clock() - start) / CLOCKS_PER_SEC / double(seconds.size());
    std::sort(seconds.begin(), seconds.end());
    fmt::print("{}: {}x{}, {} keypoints, median {:.2f} ms, processor time {:.1f} ms\n", backend.deviceName(),
               photo.width, photo.height, count, 1e3 * seconds[seconds.size() / 2], 1e3 * processorSeconds);
    KernelProfile profile;
    backend.setProfile(&profile);
    static_cast<void>(findFeatures(backend, photo.view(), options));
    backend.setProfile(nullptr);
    fmt::print("{}", profile.table());
}

void run(const std::vector<std::string>& arguments) {
    const ChosenBackend chosen = chooseBackend(arguments.size() > 1 ? arguments[1] : "auto");
    FeatureOptions options;
    for (const Setting& setting : options.settings())
        for (const std::string& pair : arguments)
            if (pair.starts_with(setting.key + "=")) setting.set(pair.substr(setting.key.size() + 1));
    measure(*chosen.backend, {*chosen.backend, readPhoto(arguments[0])}, options);
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) try {
    if (argc < 2) {
        fmt::print(stderr, "Usage: bench-features PHOTO [cpu|cuda] [KEY=VALUE]...\n");
        return 2;
    }
    maquette::run({argv + 1, argv + argc});
} catch (const maquette::Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
