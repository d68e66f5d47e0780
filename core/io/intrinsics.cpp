#include "core/io/intrinsics.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/text_file.h"

namespace maquette {
namespace {

using Json = nlohmann::json;
using Numbers = std::vector<double>;

constexpr std::size_t kLongestFile = 1 << 16;

/// With focal lengths of 0 if the numbers are no camera matrix.
Pinhole cameraFrom(const Numbers& n) {
    const auto camera = [&](int fx, int fy, int cx, int cy) {
        return Pinhole{float(n[fx]), float(n[fy]), float(n[cx] + 0.5), float(n[cy] + 0.5)};
    };
    if (n.size() == 4) return camera(0, 1, 2, 3);
    if (n.size() == 9) return n[2] == 0 && n[5] == 0 ? camera(0, 4, 6, 7) : camera(0, 4, 2, 5);
    if (n.size() == 12 || n.size() == 16) return camera(0, 5, 2, 6);
    return {0, 0};
}

/// Words, brackets and comments are passed over. A comma is decimal if blanks or semicolons separate the
/// numbers and none has a point.
Numbers numbersIn(const std::string& text) {
    std::string plain;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) plain += line.substr(0, line.find('#')) + ' ';
    const auto split = [&](char comma) {
        std::string spaced = plain;
        std::replace(spaced.begin(), spaced.end(), ',', comma);
        std::replace_if(
            spaced.begin(), spaced.end(),
            [](char letter) { return std::string_view(";[]()=:").find(letter) != std::string::npos; }, ' ');
        Numbers numbers;
        std::istringstream words(spaced);
        for (std::string word; words >> word;)
            if (const std::optional<double> number = parseNumber(word)) numbers.push_back(*number);
        return numbers;
    };
    const bool mayBeDecimal = plain.find('.') == std::string::npos && plain.find(", ") == std::string::npos;
    const Numbers withDecimalCommas = mayBeDecimal ? split('.') : Numbers();
    return cameraFrom(withDecimalCommas).fx > 0 ? withDecimalCommas : split(' ');
}

IntrinsicsFile fromJson(const Json& json) {
    const auto number = [&](const char* key, double otherwise = 0) {
        return json.contains(key) && json[key].is_number() ? json[key].get<double>() : otherwise;
    };
    Numbers numbers{number("fx"), number("fy"), number("cx", number("ppx")), number("cy", number("ppy"))};
    if (json.contains("intrinsic_matrix")) numbers = numbersIn(json["intrinsic_matrix"].dump(1));
    IntrinsicsFile file{cameraFrom(numbers), number("depth_scale")};
    file.camera.width = int(clampTo(number("width"), 0.0, 1e6));
    file.camera.height = int(clampTo(number("height"), 0.0, 1e6));
    // RealSense states metres per unit.
    if (file.unitsPerMetre > 0 && file.unitsPerMetre < 1)
        file.unitsPerMetre = std::round(1 / file.unitsPerMetre);
    return file;
}

}  // namespace

IntrinsicsFile readIntrinsics(const std::filesystem::path& path) {
    const std::string text = decodeText(readAtMost(path, kLongestFile), path);
    const auto shallow = [](int depth, Json::parse_event_t, Json&) { return depth < 8; };
    const IntrinsicsFile file = trimmed(text).starts_with('{') ? fromJson(Json::parse(text, shallow, false))
                                                               : IntrinsicsFile{cameraFrom(numbersIn(text))};
    const Pinhole& camera = file.camera;
    if (minOf(camera.fx, camera.fy) > 1 && std::isfinite(camera.fx + camera.fy + camera.cx + camera.cy))
        return file;
    throw Error({.code = "bad_intrinsics",
                 .subject = path.string(),
                 .cause = "it holds no camera matrix with focal lengths in pixels",
                 .remedy = "Write the 3×3 matrix into it, or set camera.intrinsics=FX,FY,CX,CY."});
}

}  // namespace maquette
