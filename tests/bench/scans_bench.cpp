// Aligns real scans and compares with their truth: bench-scans auto|cpu|cuda POSES [TRIALS] [OPTION]...
//
// POSES is in the format of `export --poses`, beside the scans, or else "ring:N" for N rendered scans that
// all overlap, or "strip:N" for N in a row. The first trial takes the scans as they are;
// each other has its own order, poses, unit and seed. An option is KEY=VALUE, or "steps" or "kernels" to list
// those.
#include <fmt/core.h>

#include <cstdlib>
#include <ctime>
#include <map>

#include "app/backends.h"
#include "core/base/kernel_profile.h"
#include "core/base/stopwatch.h"
#include "tests/align/scenes.h"

namespace maquette {
namespace {

using Words = std::map<std::string, std::string>;

std::vector<test::TrueScan> scansOf(const std::string& word) {
    const int count = std::atoi(word.substr(word.find(':') + 1).c_str());
    if (word.starts_with("ring:")) return test::sampleScans(count, 96);
    return word.starts_with("strip:") ? test::stripScans(count, 1) : test::readScans(word);
}

void runTrial(Backend& backend, const std::vector<test::TrueScan>& given, int trial, const Words& words) {
    constexpr double kUnits[] = {1, 1000, 1, 39.37, 0.001};
    const double unit = kUnits[trial % std::size(kUnits)];
    const std::vector<test::TrueScan> scans = trial == 0 ? given : test::scrambled(given, trial, unit);
    AlignOptions options{.seed = trial};
    for (const Setting& setting : options.settings())
        if (words.contains(setting.key)) setting.set(words.at(setting.key));

    const Stopwatch whole;
    const std::clock_t start = std::clock();
    AlignSolver solver(backend, test::pointsOf(scans), options);
    std::map<std::string, std::pair<int, double>> phases;
    while (!solver.finished()) {
        const Stopwatch stopwatch;
        const StepRecord step = solver.step(Watch::None);
        ++phases[step.phase].first;
        phases[step.phase].second += stopwatch.seconds();
        if (!words.contains("steps")) continue;
        fmt::print("{} {} {}", step.phase, step.photo, step.otherPhoto);
        for (const auto& [name, value] : step.values) fmt::print("  {} {:.4g}", name, value);
        fmt::print("\n");
    }
    const double seconds = whole.seconds();
    fmt::print(
        "trial {}, unit {}: worst scan {:.3f} mm, {} searches, {} pairs, {:.3f} s, {:.2f} s of processor;",
        trial, unit, 1000 * test::worstShift(scans, solver.alignment()) / unit, phases["search"].first,
        solver.alignment().overlaps.size(), seconds, double(std::clock() - start) / CLOCKS_PER_SEC);
    for (const auto& [phase, total] : phases)
        if (total.second > 0.05 * seconds) fmt::print(" {} x{} {:.3f}", phase, total.first, total.second);
    fmt::print("\n");
}

int run(int argc, char** argv) {
    if (argc < 3) {
        fmt::print(stderr, "usage: bench-scans auto|cpu|cuda POSES [TRIALS] [OPTION]...\n");
        return 2;
    }
    try {
        Words words;
        for (int i = 4; i < argc; ++i) {
            const std::string word = argv[i];
            words[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
        }
        const auto chosen = chooseBackend(argv[1]);
        const std::vector<test::TrueScan> scans = scansOf(argv[2]);
        fmt::print("{}: {} scans\n", chosen.backend->deviceName(), scans.size());
        KernelProfile profile;
        if (words.contains("kernels")) chosen.backend->setProfile(&profile);
        for (int trial = 0; trial < (argc > 3 ? std::atoi(argv[3]) : 1); ++trial)
            runTrial(*chosen.backend, scans, trial, words);
        chosen.backend->setProfile(nullptr);
        if (words.contains("kernels")) fmt::print("{}", profile.table());
    } catch (const Error& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
    return 0;
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) {
    return maquette::run(argc, argv);
}
