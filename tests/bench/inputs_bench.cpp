// bench-inputs
// Times the commands that solve nothing, as whole processes, on 10,000 and on 100,000 tiny photos.
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "core/base/error.h"
#include "core/base/platform/child_process.h"
#include "core/base/platform/process.h"
#include "core/io/image_file.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

double childSeconds() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return double(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * double(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/// Of processor time, which other work on the machine leaves alone.
double secondsOf(std::vector<std::string> words) {
    words.insert(words.begin(), fs::path(thisProgram()).replace_filename("maquette"));
    words.insert(words.end(), {"--quiet", "--backend", "cpu"});
    const double before = childSeconds();
    ChildProcess program(words);
    require(program.started(), "maquette lies beside the benchmark");
    static_cast<void>(program.readAll());
    require(program.succeeded(), "the command succeeds");
    return childSeconds() - before;
}

std::vector<std::pair<const char*, double>> timeCommands(const fs::path& folder, int count) {
    const Image<Rgba8> pixels(16, 16);
    const std::string jpeg = encodeJpeg(pixels.view());
    for (const char* name : {"photos", "late"}) fs::create_directories(folder / name);
    for (int photo = 0; photo < count; ++photo)
        std::ofstream(folder / (photo > 0 ? "photos" : "late") / fmt::format("{:06}.jpg", photo))
            << jpeg << photo;
    // A file that has just changed is hashed again by every command.
    std::this_thread::sleep_for(std::chrono::seconds(3));
    const std::string project = folder / "project";
    return {{"new", secondsOf({"new", project, folder / "photos"})},
            {"add", secondsOf({"add", project, folder / "late"})},
            {"status", secondsOf({"status", project})},
            {"status --json", secondsOf({"status", project, "--json"})},
            {"check", secondsOf({"check", project})}};
}

}  // namespace
}  // namespace maquette

int main() {
    namespace fs = std::filesystem;
    const fs::path folder = fs::temp_directory_path() / fmt::format("bench-inputs-{}", getpid());
    const auto few = maquette::timeCommands(folder / "few", 10'000);
    const auto many = maquette::timeCommands(folder / "many", 100'000);
    fs::remove_all(folder);
    fmt::print("{:<14} {:>9} {:>9} {:>6}\n", "", "10,000", "100,000", "times");
    for (std::size_t row = 0; row < few.size(); ++row)
        fmt::print("{:<14} {:>7.2f} s {:>7.2f} s {:>6.1f}\n", few[row].first, few[row].second,
                   many[row].second, many[row].second / few[row].second);
}
