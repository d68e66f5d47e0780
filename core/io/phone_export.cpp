#include "core/io/phone_export.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/base/camera_axes.h"
#include "core/base/directions.h"
#include "core/io/file.h"
#include "core/io/frame_list.h"
#include "core/io/geometry/table.h"
#include "core/io/intrinsics.h"
#include "core/io/shallow_json.h"
#include "core/io/text_file.h"

// All four apps hand on what ARKit gives them, each in files of its own.
namespace maquette {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Numbers = std::vector<double>;
using Frames = std::map<std::size_t, PhoneFrame>;  ///< By the number in their files' names.

constexpr std::size_t kLongestRecord = 64 << 20;
/// Beyond any walk and any sensor, so a larger number is damaged.
constexpr double kFarthestM = 1e5, kLargestPx = 1e5;

/// ARKit's world has y up, and its cameras have y up and look along -z.
constexpr Mat3d kWorldFromArkit = kZUpFromYUp;
constexpr Mat3d kArkitFromCamera = kHalfTurnAboutX;

bool exists(const fs::path& folder, const char* name) {
    std::error_code ignored;
    return fs::exists(folder / name, ignored);
}

[[noreturn]] void refuse(const fs::path& file, std::string cause) {
    throw Error(
        {.code = "bad_export",
         .subject = file.string(),
         .cause = std::move(cause),
         .remedy = "Export the capture from the app again, or move this file away to go on without it."});
}

/// The files that are named by a prefix and a number, and end as JSON or else as images do.
std::map<std::size_t, fs::path> numberedIn(const fs::path& folder, std::string_view prefix = "",
                                           bool isJson = false) {
    std::map<std::size_t, fs::path> files;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        const std::string stem = entry.path().stem();
        if (!stem.starts_with(prefix) || !(isJson ? extensionOf(entry) == ".json" : isNamedLikeFrame(entry)))
            continue;
        if (const auto number = geometry_io::parseCount(stem.substr(prefix.size())))
            files[*number] = std::max(files[*number], entry.path());  // Of twins, the same one on any disk.
    }
    return files;
}

void addImages(Frames& frames, fs::path PhoneFrame::*role, const fs::path& folder,
               std::string_view prefix = "") {
    for (const auto& [number, path] : numberedIn(folder, prefix)) frames[number].*role = path;
}

std::string textOf(const fs::path& file) {
    return decodeText(readAtMost(file, kLongestRecord), file);
}

const Json& fieldOf(const Json& json, const std::string& key) {
    static const Json none;
    return json.contains(key) ? json[key] : none;
}

const Json& itemOf(const Json& json, std::size_t index) {
    static const Json none;
    return json.is_array() && index < json.size() ? json[index] : none;
}

double numberOf(const Json& json) {
    return json.is_number() ? json.get<double>() : NAN;
}

/// NaN for each that is missing.
Numbers numbersOf(const Json& json, std::size_t count) {
    Numbers numbers;
    for (std::size_t i = 0; i < count; ++i) numbers.push_back(numberOf(itemOf(json, i)));
    return numbers;
}

/// Nothing unless it is a rigid motion. `rotation` takes our camera's axes to ARKit's world.
std::optional<Rigid3d> poseOf(const Mat3d& rotation, Vec3d position) {
    constexpr double kMostSkew = 0.01;  // Far more than the rounding of a matrix in a file.
    const Mat3d gap = rotation * transposed(rotation) - Mat3d::identity();
    if (!(trace(gap * gap) < square(kMostSkew) && determinant(rotation) > 0 && norm(position) < kFarthestM))
        return {};
    return Rigid3d{orthonormalised(kWorldFromArkit * rotation), kWorldFromArkit * position};
}

/// From the first three rows of ARKit's matrix.
std::optional<Rigid3d> poseOfRows(const Numbers& m) {
    return poseOf(Mat3d{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}} * kArkitFromCamera,
                  {m[3], m[7], m[11]});
}

/// ARKit has pixel centres at whole numbers.
Pinhole cameraOf(double fx, double fy, double cx, double cy, double width = 0, double height = 0) {
    const auto isLength = [](double value) { return value > 1 && value < kLargestPx; };
    if (!isLength(fx) || !isLength(fy) || !isLength(cx) || !isLength(cy)) return {0, 0};
    const bool hasSize = isLength(width) && isLength(height);
    return {float(fx),
            float(fy),
            float(cx + 0.5),
            float(cy + 0.5),
            hasSize ? int(std::lround(width)) : 0,
            hasSize ? int(std::lround(height)) : 0};
}

void setTime(PhoneFrame& frame, double seconds) {
    if (std::isfinite(seconds)) frame.time = fmt::format("{:.6f}", seconds);
}

/// A heading names the columns. The app's first releases wrote none, and only the poses.
void readOdometry(const fs::path& file, Frames& frames) {
    const std::string given = textOf(file), text = withPlainSigns(given).value_or(given);
    const std::string_view separator =
        text.find(';') < text.size() ? ";" : (text.find('\t') < text.size() ? "\t" : ",");
    std::map<std::string, int> columns{{"x", 0},  {"y", 1},  {"z", 2}, {"qx", 3},
                                       {"qy", 4}, {"qz", 5}, {"qw", 6}};
    const geometry_io::Source source{file, text};
    geometry_io::table::Row row;
    std::size_t rank = 0;
    for (std::string_view rest = text; !rest.empty();) {
        geometry_io::table::takeRow(rest, separator, row);
        std::map<std::string, int> named;
        for (int column = 0; column < row.width() && !row.number(0); ++column)
            named.emplace(geometry_io::plainName(row.fields[column]), column);
        if (named.contains("qw")) columns = std::move(named);
        if (row.numbersIn(0, row.width()) < 2 || geometry_io::table::hasCommentMark(row.text)) continue;
        const auto value = [&](const char* name) {
            return columns.contains(name) ? row.number(columns.at(name)).value_or(NAN) : NAN;
        };
        const double number = columns.contains("frame") ? value("frame") : double(rank);
        ++rank;
        if (!(number >= 0 && number < 1e9) || (columns.size() == 7 && row.width() > 7))
            refuse(file, fmt::format("line {} has no frame number, or no heading names its columns",
                                     source.lineOf(row.text)));
        PhoneFrame& frame = frames[std::size_t(number)];
        setTime(frame, value("timestamp"));
        frame.camera = cameraOf(value("fx"), value("fy"), value("cx"), value("cy"));
        // This app has already turned the camera's axes into ours.
        frame.worldFromCamera =
            poseOf(rotationFromQuaternion(Vec4<double>{value("qx"), value("qy"), value("qz"), value("qw")}),
                   {value("x"), value("y"), value("z")});
    }
    if (rank == 0) refuse(file, "it lists no frames");
}

Frames readStrayScanner(const fs::path& folder, PhoneExport& found) {
    Frames frames;
    if (!exists(folder, "camera_matrix.csv") &&
        !(exists(folder, "odometry.csv") && exists(folder, "rgb.mp4")))
        return frames;
    addImages(frames, &PhoneFrame::depth, folder / "depth");
    addImages(frames, &PhoneFrame::confidence, folder / "confidence");
    if (exists(folder, "rgb.mp4"))
        found.video = folder / "rgb.mp4";
    else
        for (const char* name : {"images", "color", "rgb"})
            addImages(frames, &PhoneFrame::photo, folder / name);
    if (exists(folder, "odometry.csv"))
        readOdometry(found.records.emplace_back(folder / "odometry.csv"), frames);
    Pinhole common{0, 0};
    if (exists(folder, "camera_matrix.csv")) {
        common = readIntrinsics(found.records.emplace_back(folder / "camera_matrix.csv")).camera;
        // It is the last frame's alone, and the focus moves the others' centres by more than half a pixel.
        common.cx -= 0.5f;
        common.cy -= 0.5f;
    }
    for (auto& [number, frame] : frames) {
        if (frame.camera.fx <= 0) frame.camera = common;
        if (!found.video.empty() && number < INT32_MAX) frame.videoFrame = int(number);
    }
    return frames;
}

/// The export "EXR + JPG sequence", or the photos of an unpacked R3D file.
Frames readRecord3d(const fs::path& folder, PhoneExport& found) {
    Frames frames;
    const fs::path file = folder / (exists(folder, "rgbd") ? "metadata" : "metadata.json");
    if (std::error_code ignored;
        !fs::is_regular_file(file, ignored) || fs::file_size(file, ignored) > kLongestRecord)
        return frames;
    addImages(frames, &PhoneFrame::depth, folder / "depth");
    for (const char* name : {"rgbd", "rgb"}) addImages(frames, &PhoneFrame::photo, folder / name);
    for (const char* name : {"conf", "confidence"}) addImages(frames, &PhoneFrame::confidence, folder / name);
    const std::string text = frames.empty() ? "" : textOf(file);
    const Json json = parseShallowJson(text);
    if (!json.is_object() &&
        (text.find("\"poses\"") < text.size() || text.find("\"frameTimestamps\"") < text.size()))
        refuse(file, "it is damaged or cut off");
    if (!json.contains("K") || !json.contains("w")) return {};
    found.records.push_back(file);
    const Numbers k = numbersOf(json["K"], 9);  // Column by column.
    for (auto& [number, frame] : frames) {
        Numbers lens = numbersOf(itemOf(fieldOf(json, "perFrameIntrinsicCoeffs"), number), 4);
        if (!(lens[0] > 0)) lens = {k[0], k[4], k[6], k[7]};
        frame.camera =
            cameraOf(lens[0], lens[1], lens[2], lens[3], numberOf(json["w"]), numberOf(fieldOf(json, "h")));
        const Numbers p = numbersOf(itemOf(fieldOf(json, "poses"), number), 7);
        frame.worldFromCamera =
            poseOf(rotationFromQuaternion(Vec4<double>{p[0], p[1], p[2], p[3]}) * kArkitFromCamera,
                   {p[4], p[5], p[6]});
        setTime(frame, numberOf(itemOf(fieldOf(json, "frameTimestamps"), number)));
    }
    return frames;
}

Frames readScannerApp(const fs::path& folder, PhoneExport& found) {
    constexpr std::size_t kRecordsTried = 8;
    Frames frames;
    bool isOurs = false;
    for (const auto& [number, file] : numberedIn(folder, "frame_", true)) {
        const Json json = parseShallowJson(textOf(found.records.emplace_back(file)));
        isOurs = isOurs || json.contains("cameraPoseARFrame");
        if (!isOurs && found.records.size() == kRecordsTried) break;
        PhoneFrame& frame = frames[number];
        const Numbers k = numbersOf(fieldOf(json, "intrinsics"), 9),
                      clip = numbersOf(fieldOf(json, "projectionMatrix"), 6);
        frame.camera = cameraOf(k[0], k[4], k[2], k[5], 2 * k[0] / clip[0], 2 * k[4] / clip[5]);
        frame.worldFromCamera = poseOfRows(numbersOf(fieldOf(json, "cameraPoseARFrame"), 12));
        setTime(frame, numberOf(fieldOf(json, "time")));
    }
    if (!isOurs) return {};
    addImages(frames, &PhoneFrame::depth, folder, "depth_");
    addImages(frames, &PhoneFrame::confidence, folder, "conf_");
    addImages(frames, &PhoneFrame::photo, folder, "frame_");
    return frames;
}

/// The app's corrected poses are the better ones. Its corrected photos no longer lie on the depths, so they
/// serve only where there are no depths, or no others.
Frames readPolycam(const fs::path& folder, PhoneExport& found) {
    Frames frames;
    const fs::path root = folder.filename() == "keyframes" ? folder : folder / "keyframes";
    const auto given = numberedIn(root / "cameras", "", true),
               corrected = numberedIn(root / "corrected_cameras", "", true);
    if (given.empty() && corrected.empty()) return frames;
    addImages(frames, &PhoneFrame::depth, root / "depth");
    const bool takesCorrected =
        exists(root, "corrected_images") && !corrected.empty() && (frames.empty() || !exists(root, "images"));
    addImages(frames, &PhoneFrame::photo, root / (takesCorrected ? "corrected_images" : "images"));
    addImages(frames, &PhoneFrame::confidence, root / "confidence");
    for (const auto* records : {&given, &corrected}) {
        for (const auto& [number, file] : *records) {
            const Json json = parseShallowJson(textOf(found.records.emplace_back(file)));
            const auto value = [&](const std::string& key) { return numberOf(fieldOf(json, key)); };
            PhoneFrame& frame = frames[number];
            if (frame.camera.fx <= 0 || takesCorrected)
                frame.camera = cameraOf(value("fx"), value("fy"), value("cx"), value("cy"), value("width"),
                                        value("height"));
            Numbers rows;
            for (int i = 0; i < 12; ++i) rows.push_back(value(fmt::format("t_{}{}", i / 4, i % 4)));
            if (records == &corrected || corrected.empty()) frame.worldFromCamera = poseOfRows(rows);
        }
    }
    for (auto& [microseconds, frame] : frames) setTime(frame, double(microseconds) / 1e6);
    return frames;
}

/// An app that does not track, as with the camera on the front, writes one pose for all frames.
void dropStillPoses(std::vector<PhoneFrame>& frames) {
    const auto first = std::ranges::find_if(
        frames, [](const PhoneFrame& frame) { return frame.worldFromCamera.has_value(); });
    const auto hasMoved = [&](const PhoneFrame& frame) {
        return frame.worldFromCamera &&
               frame.worldFromCamera->translation != first->worldFromCamera->translation;
    };
    if (std::ranges::none_of(frames, hasMoved))
        for (PhoneFrame& frame : frames) frame.worldFromCamera.reset();
}

}  // namespace

std::optional<PhoneExport> readPhoneExport(const fs::path& folder) {
    for (const auto& [layout, read] : {std::pair{std::string("stray-scanner"), &readStrayScanner},
                                       {"record3d", readRecord3d},
                                       {"3d-scanner-app", readScannerApp},
                                       {"polycam", readPolycam}}) {
        PhoneExport found{layout};
        for (auto& [number, frame] : read(folder, found)) {
            if (frame.time.empty()) frame.time = std::to_string(number);
            if (!frame.depth.empty() || !frame.photo.empty() || frame.videoFrame >= 0)
                found.frames.push_back(std::move(frame));
        }
        dropStillPoses(found.frames);
        if (!found.frames.empty()) return found;
    }
    return {};
}

}  // namespace maquette
