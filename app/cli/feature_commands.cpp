// features and match.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "app/cli/console.h"
#include "core/base/text.h"
#include "core/features/feature_solver.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/matching/pair_solver.h"
#include "core/project/photo_search.h"
#include "core/sfm/lens_groups.h"

namespace maquette::cli {
namespace {

namespace fs = std::filesystem;

struct PairOptions {
    FeatureOptions features;
    MatchOptions matches;

    std::vector<Setting> settings() {
        std::vector<Setting> all = features.settings();
        for (const Setting& setting : matches.settings()) all.push_back(setting);
        return all;
    }
};

template <class Options>
Options optionsOf(const std::string& command, const Arguments& arguments) {
    std::map<std::string, std::string> values = arguments.pairs("--set");
    for (const std::string part : {"detector", "descriptor"})
        if (arguments.has("--" + part)) values["features." + part] = arguments.one("--" + part);
    Options options;
    applySettings(command, options.settings(), values);
    return options;
}

template <class Options>
std::vector<Parameter> withFeatureOptions(std::vector<Parameter> parameters) {
    Options defaults;
    const std::vector<Setting> settings = defaults.settings();
    for (const Setting& setting : settings)
        for (const std::string part : {"detector", "descriptor"})
            if (setting.key == "features." + part)
                parameters.push_back({.name = "--" + part, .help = setting.help, .choices = setting.choices});
    parameters.push_back(setParameter(settings));
    parameters.push_back(
        {.name = kOutput, .help = "The table to write", .required = true, .valueName = "FILE.csv"});
    return parameters;
}

fs::path outputPath(const Arguments& arguments, const std::vector<std::string>& images) {
    fs::path path = arguments.one(kOutput);
    for (const std::string& image : images)
        if (std::error_code missing; fs::equivalent(image, path, missing))
            refuseUsage(path.string(), "the table would replace an image", "Name another file after -o.");
    if (isNamedLikePhoto(path))
        refuseOutput(path, "the table is CSV, but this is the name of a photo", "End the name with .csv.");
    return path;
}

ImageView<const Rgba8> regionOf(const Arguments& arguments, ImageView<const Rgba8> image) {
    if (!arguments.has("--roi")) return image;
    const std::vector<double> n = parseNumbers(arguments.one("--roi")).value_or(std::vector<double>());
    if (n.size() != 4 || !std::all_of(n.begin(), n.end(), [](double x) { return x == std::floor(x); }))
        refuseUsage("--roi", "it is not four whole numbers", "Give X,Y,W,H in pixels.");
    if (n[0] < 0 || n[1] < 0 || n[2] < 1 || n[3] < 1 || n[0] + n[2] > image.width ||
        n[1] + n[3] > image.height)
        refuseUsage(
            "--roi", "the region is empty or reaches outside the image",
            fmt::format("The image is {} by {} pixels, as its file stores it.", image.width, image.height));
    return image.region(int(n[0]), int(n[1]), int(n[2]), int(n[3]));
}

Features featuresIn(Console& console, const Arguments& arguments, const std::string& path,
                    const FeatureOptions& options) {
    const Image<Rgba8> pixels = readPhoto(path);
    Backend& backend = console.backend();
    const DeviceImage<Rgba8> image(backend, pixels);
    const ImageView<const Rgba8> region = regionOf(arguments, image.view());
    Features features;
    console.runJob([&](JobControl&) { features = findFeatures(backend, region, options); });
    return features;
}

/// A descriptor's bit i is bit i % 8 of its byte i / 8.
std::string featureTable(const Features& features) {
    const std::vector<std::uint32_t> words = features.descriptors.download();
    auto word = words.begin();
    std::string table = "x,y,scale,angle,response,descriptor\n";
    const auto end = std::back_inserter(table);
    for (const Keypoint& point : features.keypoints) {
        fmt::format_to(end, "{},{},{},{},{},", point.position.x, point.position.y, point.scale, point.angle,
                       point.response);
        for (int bit = 0; bit < features.descriptorBits; bit += 32, ++word)
            for (int shift = 0; shift < 32; shift += 8) fmt::format_to(end, "{:02x}", *word >> shift & 255);
        table += '\n';
    }
    return table;
}

void writeFeatures(const Arguments& arguments, Console& console) {
    const auto options = optionsOf<FeatureOptions>("features", arguments);
    const fs::path output = outputPath(arguments, arguments.all("IMAGE"));
    console.startBackend();
    const Features features = featuresIn(console, arguments, arguments.one("IMAGE"), options);
    writeFile(output, featureTable(features));
    console.say(
        fmt::format("Wrote {} to {}.", counted(features.keypoints.size(), "keypoint"), output.string()));
    console.result({{"keypoints", features.keypoints.size()},
                    {"descriptor_bits", descriptorBits(options.descriptor)},
                    {"backend", nameOf(console.backend().kind())}});
}

void writeMatches(const Arguments& arguments, Console& console) {
    const auto options = optionsOf<PairOptions>("match", arguments);
    const std::vector<std::string> paths{arguments.one("FIRST"), arguments.one("SECOND")};
    const fs::path output = outputPath(arguments, paths);
    console.startBackend();
    const CameraPriors priors =
        cameraPriors(std::vector{readPhotoInfo(paths[0]), readPhotoInfo(paths[1])}, {});
    const Features first = featuresIn(console, arguments, paths[0], options.features);
    const Features second = featuresIn(console, arguments, paths[1], options.features);

    PairSolver solver(console.backend(), {&first, priors.lenses[priors.lensOfPhoto[0]]},
                      {&second, priors.lenses[priors.lensOfPhoto[1]]}, options.matches);
    console.runJob([&](JobControl&) { solver.runToEnd(); });
    const std::vector<Match> matches = solver.pair().inliers;
    const std::vector<int> distances = solver.distances();
    std::string table = "x1,y1,x2,y2,distance\n";
    for (std::size_t i = 0; i < matches.size(); ++i) {
        const Vec2f a = first.keypoints[matches[i].first].position;
        const Vec2f b = second.keypoints[matches[i].second].position;
        table += fmt::format("{},{},{},{},{}\n", a.x, a.y, b.x, b.y, distances[i]);
    }
    writeFile(output, table);
    console.say(fmt::format("Wrote {} match{} to {}.", matches.size(), matches.size() == 1 ? "" : "es",
                            output.string()));
    console.result({{"keypoints", {first.keypoints.size(), second.keypoints.size()}},
                    {"matches", matches.size()},
                    {"backend", nameOf(console.backend().kind())}});
}

}  // namespace

Command featuresCommand() {
    return {"features", "Finds and describes the keypoints of an image",
            withFeatureOptions<FeatureOptions>({{.name = "IMAGE", .help = "The image", .required = true},
                                                {.name = "--roi",
                                                 .help = "A region, which is treated as an image of its own",
                                                 .valueName = "X,Y,W,H"}}),
            writeFeatures};
}

Command matchCommand() {
    return {"match", "Matches the keypoints of two images",
            withFeatureOptions<PairOptions>({{.name = "FIRST", .help = "An image", .required = true},
                                             {.name = "SECOND", .help = "Another", .required = true}}),
            writeMatches};
}

}  // namespace maquette::cli
