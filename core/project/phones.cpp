#include "core/project/phones.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/project/hash.h"
#include "core/project/video_frames.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr const char *kPhone = "phone", *kPassedOver = "photos_passed_over";
/// A frame has these facts only until `takeColorsFromVideos`.
constexpr const char *kVideo = "video", *kVideoFrame = "video_frame";
/// At sixty frames a second a video has far more than tracking and the texture need, and each takes half a
/// megabyte.
constexpr std::size_t kMostColorFrames = 1000;

SettingValues factsOf(const PhoneFrame& frame, const PhoneExport& phone) {
    SettingValues facts{{"time", frame.time}, {"layout", phone.layout}, {kPhone, ""}};
    if (const Pinhole& k = frame.camera; k.fx > 0)
        facts["lens"] = fmt::format("{},{},{},{},{},{}", k.fx, k.fy, k.cx, k.cy, k.width, k.height);
    if (frame.worldFromCamera) {
        const Vec3d t = frame.worldFromCamera->translation;
        const Vec4<double> q = quaternionOf(frame.worldFromCamera->rotation);
        facts["pose"] = fmt::format("{:.6f},{:.6f},{:.6f},{:.7f},{:.7f},{:.7f},{:.7f}", t.x, t.y, t.z, q.x,
                                    q.y, q.z, q.w);
    }
    return facts;
}

/// Empty unless there are so many, and none is absurd.
std::vector<double> numbersOf(const Input& input, const char* fact, std::size_t count) {
    constexpr double kLargest = 2e9;  // It fits in an int.
    const auto found = input.facts.find(fact);
    const auto numbers = found == input.facts.end() ? std::nullopt : parseNumbers(found->second);
    const auto isSound = [](double value) { return std::abs(value) < kLargest; };
    return numbers && numbers->size() == count && std::ranges::all_of(*numbers, isSound)
               ? *numbers
               : std::vector<double>();
}

Input inputAt(const fs::path& path, const fs::path& root) {
    return {.name = path.lexically_proximate(root).generic_string(), .path = path};
}

std::vector<Input> recordingOf(const PhoneExport& phone, const fs::path& folder, const fs::path& root) {
    std::vector<Input> frames;
    int passedOver = 0;
    for (const PhoneFrame& frame : phone.frames) {
        passedOver += frame.depth.empty() && !frame.photo.empty() ? 1 : 0;
        if (!frame.depth.empty()) {
            Input& input = frames.emplace_back(inputAt(frame.depth, root));
            input.kind = "rgbd";
            input.capture = folder.string();
            input.facts = factsOf(frame, phone);
            if (!frame.photo.empty()) input.companions["color"] = frame.photo;
            if (!frame.confidence.empty()) input.companions["confidence"] = frame.confidence;
            if (frame.videoFrame >= 0)
                input.facts.insert({{kVideo, phone.video}, {kVideoFrame, std::to_string(frame.videoFrame)}});
        }
        if (passedOver > 0 && !frames.empty())
            frames.back().facts[kPassedOver] =
                std::to_string(photosPassedOverAfter(frames.back()) + std::exchange(passedOver, 0));
    }
    return frames;
}

std::vector<Input> photosOf(const PhoneExport& phone, const fs::path& folder, const fs::path& root) {
    std::vector<Input> inputs;
    if (!phone.video.empty()) inputs.push_back(inputAt(phone.video, root));
    std::string hash;
    int posed = 0;
    for (const PhoneFrame& frame : phone.frames) {
        if (!frame.photo.empty()) inputs.emplace_back(inputAt(frame.photo, root)).facts["time"] = frame.time;
        posed += frame.worldFromCamera && frame.camera.fx > 0 ? 1 : 0;
        for (const auto& [name, value] : factsOf(frame, phone)) hash = hashOf({hash, name, value});
    }
    if (posed < 2) return inputs;
    const fs::path& record = phone.records.front();
    inputs.emplace_back(inputAt(record, root)).facts = {
        {"supplies", "cameras"},
        {"points", "none"},
        {kPhone, folder.lexically_relative(record.parent_path())},
        {"poses", hash}};
    return inputs;
}

void takeColors(const fs::path& video, const std::map<int, Input*>& frames, const fs::path& projectFolder) {
    std::vector<int> numbers;
    for (std::size_t rank = 0; const auto& [number, frame] : frames)
        if (rank++ % ceilDiv(frames.size(), kMostColorFrames) == 0) numbers.push_back(number);
    const std::vector<fs::path> files = saveVideoFrames(video, numbers, projectFolder);
    // The app often stops its video a frame early. Any other that is missing is reported when it is needed.
    std::error_code ignored;
    for (std::size_t i = 0; i < numbers.size(); ++i)
        if (i + 1 < numbers.size() || fs::exists(files[i], ignored))
            frames.at(numbers[i])->companions["color"] = files[i];
}

}  // namespace

std::vector<Input> findPhoneInputs(const fs::path& folder, const fs::path& root) {
    const std::optional<PhoneExport> phone = readPhoneExport(folder);
    if (!phone) return {};
    const auto depths =
        std::ranges::count_if(phone->frames, [](const PhoneFrame& frame) { return !frame.depth.empty(); });
    const auto photosAlone = std::ranges::count_if(
        phone->frames, [](const PhoneFrame& frame) { return frame.depth.empty() && !frame.photo.empty(); });
    return depths > 0 && depths >= photosAlone ? recordingOf(*phone, folder, root)
                                               : photosOf(*phone, folder, root);
}

Pinhole phoneLensOf(const Input& frame) {
    const std::vector<double> k = numbersOf(frame, "lens", 6);
    if (k.empty()) return {0, 0};
    return {float(k[0]), float(k[1]), float(k[2]), float(k[3]), int(k[4]), int(k[5])};
}

std::optional<Rigid3d> phonePoseOf(const Input& frame) {
    const std::vector<double> p = numbersOf(frame, "pose", 7);
    if (p.empty() || !(std::hypot(std::hypot(p[3], p[4]), p[5], p[6]) > 0.5)) return {};
    return Rigid3d{rotationFromQuaternion(Vec4<double>{p[3], p[4], p[5], p[6]}), {p[0], p[1], p[2]}};
}

bool isPhoneFrame(const Input& frame) {
    return frame.facts.contains(kPhone);
}

int photosPassedOverAfter(const Input& frame) {
    constexpr double kMost = 1e4;  // So that the sum over all frames fits in an int.
    const std::vector<double> count = numbersOf(frame, kPassedOver, 1);
    return count.empty() ? 0 : int(clampTo(count[0], 0.0, kMost));
}

fs::path phoneExportOf(const Input& supplied) {
    const auto found = supplied.facts.find(kPhone);
    return found == supplied.facts.end()
               ? fs::path()
               : (supplied.path.parent_path() / found->second / "").lexically_normal().parent_path();
}

std::map<fs::path, Role> rolesInPhoneExports(const std::vector<Input>& found) {
    std::set<fs::path> folders;
    for (const Input& input : found)
        if (isPhoneFrame(input))
            folders.insert(input.kind == "rgbd" ? fs::path(input.capture) : phoneExportOf(input));
    std::map<fs::path, Role> roles;
    for (const fs::path& folder : folders) {
        const PhoneExport phone = readPhoneExport(folder).value_or(PhoneExport{});
        for (const fs::path& record : phone.records) roles[record] = Role::Poses;
        if (!phone.video.empty()) roles[phone.video] = Role::Video;
    }
    return roles;
}

void takeColorsFromVideos(std::vector<Input>& inputs, const fs::path& projectFolder) {
    std::map<fs::path, std::map<int, Input*>> byVideo;
    for (Input& input : inputs) {
        const std::vector<double> number = numbersOf(input, kVideoFrame, 1);
        if (number.empty()) continue;
        byVideo[input.facts[kVideo]][int(number[0])] = &input;
        input.facts.erase(kVideo);
        input.facts.erase(kVideoFrame);
        input.stamp.clear();
    }
    for (const auto& [video, frames] : byVideo) takeColors(video, frames, projectFolder);
}

}  // namespace maquette
