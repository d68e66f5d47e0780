// bench-speed DATA_FOLDER cpu|cuda [scale]
// Times the program beside it, as a whole process and from an empty project, against the targets of
// docs/performance.md, and shows each stage's distance from its floor. On the CPU it also times COLMAP, if
// that is on the PATH. On CUDA it takes the set "fields-large" too, if that is there. "scale" adds rendered
// captures of 100 and 1,000 photos.
#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "app/backends.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/platform/child_process.h"
#include "core/base/stopwatch.h"
#include "core/io/image_file.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

struct Run {
    double seconds = 0, projectBytes = 0;
    nlohmann::json status;

    [[nodiscard]] const nlohmann::json& stage(const std::string& name) const {
        const nlohmann::json& stages = status.at("stages");
        return *std::find_if(stages.begin(), stages.end(),
                             [&](const auto& stage) { return stage["name"] == name; });
    }
    [[nodiscard]] double figure(const std::string& stageName, const char* name) const {
        return stage(stageName).at("figures").at(name);
    }
};

/// What the machine can do at best.
struct Limits {
    double startUpSeconds = 0;
    double bytesPerSecond = 0;  ///< Read plus written, in a large copy.
    double operationsPerSecond = 0;
};

Limits measureLimits(const std::string& backendName) {
    constexpr std::size_t kBytes = 256 << 20;
    const Stopwatch starting;
    const auto backend = chooseBackend(backendName).backend;
    Limits limits{.startUpSeconds = starting.seconds()};
    const bool isCpu = backend->kind() == BackendKind::Cpu;
    // Multiply-adds: of AVX2 at 2.5 GHz, and of an H100. One thread's copy stands for each core's.
    limits.operationsPerSecond = isCpu ? threadCount() * 16 * 2.5e9 : 33e12;
    Buffer<std::byte> source(*backend, kBytes), target(*backend, kBytes);
    source.fillBytes(1);
    for (int attempt = 0; attempt < 3; ++attempt) {
        backend->synchronize();
        const Stopwatch copying;
        backend->copy(target.span().data, source.span().data, kBytes);
        backend->synchronize();
        limits.bytesPerSecond = 2.0 * kBytes / copying.seconds() * (isCpu ? threadCount() : 1);
    }
    fmt::print("{}: start-up {:.2f} s, {:.0f} GB/s\n", backend->deviceName(), limits.startUpSeconds,
               limits.bytesPerSecond / 1e9);
    return limits;
}

/// A stage's floor is the time to decode its photos, as measured, plus that of its bytes or its operations,
/// whichever takes longer. The counts are rough ones, from the methods in docs/methods.md.
void printFloors(const Run& run, const fs::path& images, int depthSide, const Limits& limits) {
    const std::vector<fs::path> files(fs::directory_iterator(images), {});
    const Stopwatch stopwatch;
    parallelFor(files.size(), [&](std::size_t i) { static_cast<void>(readPhoto(files[i])); });
    const double decoding = stopwatch.seconds(), photos = double(files.size());
    const PhotoInfo info = readPhotoInfo(files.front());
    const double pixels = photos * info.width * info.height,
                 depths = pixels * square(double(depthSide) / maxOf(info.width, info.height));
    const double keypoints = run.figure("features", "keypoints"), points = run.figure("cloud", "points");
    const double observations = 4 * run.figure("cameras", "points"), faces = run.figure("mesh", "faces");
    const struct {
        const char* stage;
        double hostSeconds, bytes, operations;
    } floors[] = {
        {"features", decoding, 108 * pixels,
         210 * pixels},  // Eight levels, each blurred, written and read twice.
        {"matches", 0, 64 * keypoints * photos,
         2 * square(keypoints) / 2},                                       // Two minima for each comparison.
        {"cameras", 0, 80 * 200 * observations, 80 * 600 * observations},  // Eighty iterations.
        {"depth", decoding, 300 * depths,
         3 * 14 * 32 * 12 * depths},  // Visits, windows, samples, operations.
        {"cloud", decoding, 100 * depths + 72 * points, 600 * depths},
        {"mesh", 0, 230 * points + 2000 * faces, 5000 * faces},
        {"refine", decoding, 30 * 40 * depths, 30 * 200 * depths},  // Thirty comparisons of full images.
        {"texture", decoding, 1000 * faces + 40 * photos * faces, 3000 * faces},
    };
    for (const auto& floor : floors) {
        const double seconds = run.stage(floor.stage).at("seconds");
        const double least = floor.hostSeconds + maxOf(floor.bytes / limits.bytesPerSecond,
                                                       floor.operations / limits.operationsPerSecond);
        fmt::print("    {:<9} {:7.3f} s, floor {:.4f} s: {:.0f} times\n", floor.stage, seconds, least,
                   seconds / least);
    }
}

class Bench {
public:
    Bench(fs::path data, std::string backend)
        : data_(std::move(data)), backend_(std::move(backend)), limits_(measureLimits(backend_)) {}
    ~Bench() {
        std::error_code ignored;
        fs::remove_all(work_, ignored);
    }

    void onCuda() {
        printFloors(toGlb("fountain", 1.8), imagesOf("fountain"), 1600, limits_);
        toGlb("office", 5.5);
        toGlb("fields", 6.5);
        if (fs::exists(imagesOf("fields-large"))) toGlb("fields-large", 14);
        toGlb("bunny-rendered", 0);
        print("fields, to orthophoto and surface model",
              reconstruct(imagesOf("fields"), {"--ortho", work_ / "ortho.tif", "--dsm", work_ / "dsm.tif"})
                  .seconds,
              8);
        for (const char* set : {"fountain", "fields"})
            print(fmt::format("{}, to cameras", set),
                  reconstruct(imagesOf(set), {"--until", "cameras"}).seconds, 0);
    }

    void onCpu() {
        const double colmap = colmapSeconds(imagesOf("fountain"));
        if (colmap > 0) print("COLMAP, fountain, to cameras", colmap, 0);
        print("fountain, to cameras", reconstruct(imagesOf("fountain"), {"--until", "cameras"}).seconds,
              colmap / 8);
        printFloors(toGlb("fountain", 0, "draft"), imagesOf("fountain"), 800, limits_);
    }

    void atScale() {
        double hundred = 0;
        for (const std::string count : {"100", "1000"}) {
            maquette({"demo", work_ / count, "--count", count, "--width", "640"});
            const Run run = reconstruct(work_ / count / "images",
                                        {"-o", work_ / "model.glb", "--gpu-memory", "6G", "--memory", "16G"});
            print(fmt::format("{} rendered photos to GLB, {} placed", count,
                              run.figure("cameras", "photos_placed")),
                  run.seconds, 11 * hundred);
            for (const auto& stage : run.status.at("stages"))
                fmt::print("    {:<9} {:7.3f} s\n", stage.at("name").get<std::string>(),
                           stage.at("seconds").get<double>());
            hundred = run.seconds;
        }
    }

private:
    [[nodiscard]] fs::path imagesOf(const char* set) const { return data_ / "photos" / set / "images"; }

    Run toGlb(const char* set, double target, const char* quality = "normal") {
        Run run = reconstruct(imagesOf(set), {"--quality", quality, "-o", work_ / "model.glb"});
        print(fmt::format("{}, {}, to GLB; {:.0f} MB", set, quality, run.projectBytes / 1e6), run.seconds,
              target);
        return run;
    }

    static void print(const std::string& what, double seconds, double target) {
        fmt::print("{:<44} {:7.2f} s{}\n", what, seconds,
                   target > 0 ? fmt::format(", target {:.1f} s", target) : "");
        std::fflush(stdout);
    }

    Run maquette(Words words) const {
        words.insert(words.begin(), fs::read_symlink("/proc/self/exe").replace_filename("maquette"));
        words.insert(words.end(), {"--json", "--quiet", "--backend", backend_});
        const Stopwatch stopwatch;
        ChildProcess program(words);
        require(program.started(), "maquette lies beside this program");
        const std::string output = program.readAll();
        if (!program.succeeded()) throw std::runtime_error(program.firstMessage());
        return {.seconds = stopwatch.seconds(), .status = nlohmann::json::parse(output)};
    }

    Run reconstruct(const fs::path& images, Words options) const {
        fs::remove_all(work_ / "project");
        options.insert(options.begin(), {"reconstruct", images, "--project", work_ / "project"});
        Run run = maquette(options);
        for (const auto& file : fs::directory_iterator(work_ / "project/results"))
            run.projectBytes += double(file.file_size());
        return run;
    }

    /// 0 if it is not installed.
    [[nodiscard]] double colmapSeconds(const fs::path& images) const {
        fs::create_directories(work_);
        const Stopwatch stopwatch;
        for (Words words : {Words{"feature_extractor", "--image_path", images,
                                  "--ImageReader.single_camera=1", "--FeatureExtraction.use_gpu=0"},
                            Words{"exhaustive_matcher", "--FeatureMatching.use_gpu=0"},
                            Words{"mapper", "--image_path", images, "--output_path", work_}}) {
            words.insert(words.begin(), "colmap");
            words.insert(words.end(), {"--database_path", work_ / "colmap.db"});
            ChildProcess colmap(words);
            if (!colmap.started()) return 0;
            static_cast<void>(colmap.readAll());
            if (!colmap.succeeded()) throw std::runtime_error("colmap: " + colmap.firstMessage());
        }
        return stopwatch.seconds();
    }

    fs::path data_;
    std::string backend_;
    Limits limits_;
    fs::path work_ = fs::temp_directory_path() / fmt::format("maquette-bench-{}", getpid());
};

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) try {
    if (argc < 3) throw std::runtime_error("Usage: bench-speed DATA_FOLDER cpu|cuda [scale]");
    maquette::Bench bench(argv[1], argv[2]);
    if (std::string(argv[2]) == "cuda")
        bench.onCuda();
    else
        bench.onCpu();
    if (argc > 3) bench.atScale();
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
