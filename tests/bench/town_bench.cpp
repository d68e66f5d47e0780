// bench-town FOLDER cpu|cuda [COUNT] [gps] [shuffled] [keep]
// Renders a drone's survey of a town, 10,000 photos by default, and has the program beside it solve their
// cameras, as a whole process and with 16 GB of card and 32 GB of main memory. It fails unless all are
// placed, sound and near the truth, within that memory. "gps" tags the photos with positions that err by a
// metre, "shuffled" leaves their names in no order, and "keep" leaves the files.
#include <fmt/core.h>
#include <sys/resource.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>
#include <thread>

#include "app/backends.h"
#include "core/base/parallel.h"
#include "core/base/platform/child_process.h"
#include "core/base/random.h"
#include "core/base/stopwatch.h"
#include "core/geo/ellipsoid.h"
#include "core/io/image_file.h"
#include "core/pipeline/graph/ports.h"
#include "core/pipeline/workspace.h"
#include "core/project/project_file.h"
#include "core/sfm/similarity_fit.h"
#include "core/synthetic/town.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr double kCardGb = 16, kMainGb = 32;
/// Of the cameras' mean distance from their middle.
constexpr double kLargestError = 1e-3;

GpsPosition gpsOf(Vec3d position, int seed) {
    const Vec3d corner{8.5, 47.4, 400};
    const geo::Ellipsoid earth;
    Random random(3, seed);
    position += Vec3d{random.normal(), random.normal(), random.normal()};
    const Vec3d place =
        earth.placeOf(earth.pointAt(corner) + transposedTimes(geo::Ellipsoid::eastNorthUp(corner), position));
    return {place.y, place.x, place.z};
}

/// The photos' names are their places in `cameras`.
void writePhotos(const fs::path& folder, const std::string& backendName,
                 const std::vector<synthetic::Camera>& cameras, bool hasGps) {
    const auto backend = chooseBackend(backendName).backend;
    fs::create_directories(folder);
    parallelFor(cameras.size(), [&](std::size_t i) {
        JpegOptions options{.quality = 90};
        if (hasGps) {
            options.focalPx = 1.02 * cameras[i].lens.fx;
            options.gps = gpsOf(cameras[i].cameraFromWorld.centre(), int(i));
        }
        std::ofstream(folder / fmt::format("{:06}.jpg", i), std::ios::binary)
            << encodeJpeg(synthetic::renderTown(*backend, cameras[i], int(i)).view(), options);
    });
}

/// By how much the card's memory in use rises while this lives; 0 without nvidia-smi.
class CardWatch {
public:
    CardWatch() {
        if (!tool_.started()) return;
        const double before = nextGb();
        reader_ = std::jthread([this, before](const std::stop_token& stop) {
            for (double now = before; now >= 0 && !stop.stop_requested(); now = nextGb())
                peakGb_ = maxOf(peakGb_.load(), now - before);
        });
    }

    [[nodiscard]] double peakGb() const { return peakGb_; }

private:
    /// Negative at the end.
    double nextGb() {
        char line[64];
        return std::fgets(line, sizeof line, tool_.output()) != nullptr ? std::strtod(line, nullptr) / 1024
                                                                        : -1;
    }

    ChildProcess tool_{{"nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits",
                        "--loop-ms=100"}};
    std::atomic<double> peakGb_ = 0;
    std::jthread reader_;
};

/// Prints the errors after a similarity fit, and says whether all photos are placed well enough.
bool isNearTruth(const fs::path& project, const std::vector<synthetic::Camera>& cameras) {
    const auto backend = makeCpuBackend();
    const Workspace workspace(loadProject(project), std::make_shared<ResultStore>(project, *backend),
                              ResultStore::Check::Header);
    const Reader results = workspace.results().captures().at(0);
    const auto model = results.read(kPoses);
    std::vector<Vec3d> found, truth;
    for (const std::string& name : results.namesOf(results.rosterOf(kPoses))) {
        truth.push_back(cameras.at(std::stoi(fs::path(name).stem())).cameraFromWorld.centre());
        found.push_back(model->photos.at(found.size()).cameraFromWorld.centre());
    }
    const Similarity truthFromFound = fitSimilarity(found, truth);
    const auto count = double(truth.size());
    const Vec3d middle = std::accumulate(truth.begin(), truth.end(), Vec3d{}) / count;
    double mean = 0, worst = 0, spread = 0;
    for (std::size_t i = 0; i < truth.size(); ++i) {
        const double error = norm(truthFromFound * found[i] - truth[i]);
        mean += error / count;
        worst = maxOf(worst, error);
        spread += norm(truth[i] - middle) / count;
    }
    fmt::print(
        "{} placed, {:.0f} m from their middle; off by {:.3f} m, the worst by {:.3f} m; focal length off by "
        "{:.3f} %\n",
        truth.size(), spread, mean, worst, 100 * (model->lenses.at(0).fx / cameras[0].lens.fx - 1));
    return truth.size() == cameras.size() && mean < kLargestError * spread;
}

bool solvesTown(const fs::path& folder, const std::string& backend, int count,
                const std::set<std::string>& words) {
    std::vector<synthetic::Camera> cameras = synthetic::townCameras({.count = count});
    if (Random random(4); words.contains("shuffled"))
        for (int i = 1; i < count; ++i) std::swap(cameras[i], cameras[random.below(i + 1)]);
    const Stopwatch rendering;
    writePhotos(folder / "images", backend, cameras, words.contains("gps"));
    fmt::print("{} photos rendered in {:.1f} s\n", count, rendering.seconds());
    std::fflush(stdout);

    const CardWatch card;
    const Stopwatch solving;
    ChildProcess program({fs::read_symlink("/proc/self/exe").replace_filename("maquette"), "reconstruct",
                          folder / "images", "--project", folder / "project", "--until", "cameras",
                          "--backend", backend, "--gpu-memory", fmt::format("{}G", kCardGb), "--memory",
                          fmt::format("{}G", kMainGb), "--json", "--quiet"});
    require(program.started(), "maquette lies beside this program");
    const std::string output = program.readAll();
    if (!program.succeeded()) throw std::runtime_error(output + program.firstMessage());
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    const double mainGb = double(usage.ru_maxrss) / (1 << 20);
    const auto status = nlohmann::json::parse(output);
    fmt::print("to cameras in {:.1f} s, with {:.1f} GB of card and {:.1f} GB of main memory; {}\n",
               solving.seconds(), card.peakGb(), mainGb, status.at("verdict").get<std::string>());
    for (const auto& stage : status.at("stages"))
        if (stage.value("seconds", 0.0) > 0)
            fmt::print("    {:<12} {:7.2f} s  {}\n", stage.at("name").get<std::string>(),
                       stage.at("seconds").get<double>(), stage.value("figures", nlohmann::json()).dump());
    std::fflush(stdout);
    return isNearTruth(folder / "project", cameras) && status.at("verdict") == "sound" &&
           card.peakGb() <= kCardGb && mainGb <= kMainGb;
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) try {
    if (argc < 3)
        throw std::runtime_error("Usage: bench-town FOLDER cpu|cuda [COUNT] [gps] [shuffled] [keep]");
    const std::filesystem::path folder = argv[1];
    if (std::filesystem::exists(folder))
        throw std::runtime_error(folder.string() + " is there already; name a new folder.");
    const std::set<std::string> words(argv + 3, argv + argc);
    const int count =
        argc > 3 && std::isdigit(static_cast<unsigned char>(*argv[3])) != 0 ? std::stoi(argv[3]) : 10'000;
    const bool passed = maquette::solvesTown(folder, argv[2], count, words);
    if (!words.contains("keep")) std::filesystem::remove_all(folder);
    fmt::print("{}\n", passed ? "passed" : "FAILED");
    return passed ? 0 : 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
