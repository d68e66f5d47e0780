#include "core/io/intrinsics.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/geometry/reading.h"
#include "core/io/shallow_json.h"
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
    if (n.size() == 9 && n[8] == 1) return n[2] == 0 && n[5] == 0 ? camera(0, 4, 6, 7) : camera(0, 4, 2, 5);
    if ((n.size() == 12 || n.size() == 16) && n[10] == 1)
        return n[2] == 0 && n[6] == 0 ? camera(0, 5, 8, 9) : camera(0, 5, 2, 6);
    return {0, 0};
}

struct Word {
    std::string text;
    std::optional<double> number;
    int line = 0;
    bool isComment = false;
};
using Words = std::vector<Word>;

/// `comma` takes the place of each comma.
Words wordsIn(std::string_view text, char comma) {
    Words words;
    for (int line = 1; !text.empty(); ++line) {
        std::string spaced(geometry_io::takeLine(text));
        const std::size_t comment = minOf(spaced.find('#'), spaced.find("//"));
        std::ranges::replace(spaced, ',', comma);
        std::ranges::replace_if(
            spaced,
            [](char letter) { return std::string_view(";[](){}=:|#\"'").find(letter) != std::string::npos; },
            ' ');
        for (const std::string_view word : geometry_io::wordsOf(spaced))
            words.push_back({std::string(word),
                             parseNumber(word.substr(0, word.size() - (word.ends_with('.') ? 1 : 0))), line,
                             std::size_t(word.data() - spaced.data()) >= comment});
    }
    return words;
}

Numbers numbersIn(const Words& words) {
    Numbers numbers;
    for (const Word& word : words)
        if (word.number && !word.isComment) numbers.push_back(*word.number);
    return numbers;
}

/// The key that the JSON of intrinsics has for a label such as "Camera.fx" or "focal_length_x"; else empty.
std::string keyOf(const std::string& label) {
    static const std::map<std::string, std::vector<std::string>> kLabels{
        {"fx", {"fx", "flx", "fu", "focalx", "focallengthx"}},
        {"fy", {"fy", "fly", "fv", "focaly", "focallengthy"}},
        {"f", {"f", "focal", "focallength"}},
        {"cx", {"cx", "ppx", "px", "u0", "cu", "mx", "centerx", "centrex", "principalx", "principalpointx"}},
        {"cy", {"cy", "ppy", "py", "v0", "cv", "my", "centery", "centrey", "principaly", "principalpointy"}},
        {"width", {"width", "w", "imagewidth"}},
        {"height", {"height", "h", "imageheight"}},
        {"depth_scale", {"scale", "depthscale", "depthmapfactor"}}};
    std::string plain = geometry_io::plainName(label);
    if (plain.starts_with("camera")) plain.erase(0, 6);
    for (const auto& [key, labels] : kLabels)
        for (const std::string& known : labels)
            if (plain == known || plain == known + "depth" || plain == "depth" + known) return key;
    return {};
}

[[noreturn]] void refuse(const std::filesystem::path& path, const std::string& cause) {
    throw Error({.code = "bad_intrinsics",
                 .subject = path.string(),
                 .cause = cause,
                 .remedy = "Write the 3×3 matrix into it, or set camera.intrinsics=FX,FY,CX,CY."});
}

/// A label has its number after it or, in a line of labels alone, under it.
Json labelledIn(const Words& words, const std::filesystem::path& path) {
    Json values = Json::object();
    const auto take = [&](const Word& label, const Word& value) {
        const std::string key = keyOf(label.text);
        if (key.empty() || !value.number || value.isComment) return;
        if (values.contains(key) && values[key] != *value.number)
            refuse(path, fmt::format("line {} gives {} a second value", value.line, key));
        values[key] = *value.number;
    };
    std::vector<Words> lines;
    for (const Word& word : words) {
        if (lines.empty() || lines.back().back().line != word.line) lines.emplace_back();
        if (word.text != "px" || lines.back().empty() || !lines.back().back().number)
            lines.back().push_back(word);
    }
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const Words& line = lines[i];
        const auto firstNumber =
            std::size_t(std::ranges::find_if(line, [](const Word& word) { return word.number.has_value(); }) -
                        line.begin());
        if (firstNumber == line.size()) {
            for (std::size_t k = 0;
                 i + 1 < lines.size() && lines[i + 1].size() == line.size() && k < line.size(); ++k)
                take(line[k], lines[i + 1][k]);
        } else if (firstNumber > 1 && 2 * firstNumber == line.size() &&
                   numbersIn(line).size() == firstNumber) {
            for (std::size_t k = 0; k < firstNumber; ++k) take(line[k], line[firstNumber + k]);
        } else {
            for (std::size_t k = 0; k + 1 < line.size(); ++k)
                if (k + 2 == line.size() || !line[k + 2].number) take(line[k], line[k + 1]);
        }
    }
    return values;
}

IntrinsicsFile fromJson(const Json& json) {
    const auto number = [&](const char* key, double otherwise = 0) {
        return json.contains(key) && json[key].is_number() ? json[key].get<double>() : otherwise;
    };
    Numbers numbers{number("fx", number("f")), number("fy", number("f")), number("cx", number("ppx", NAN)),
                    number("cy", number("ppy", NAN))};
    if (json.contains("intrinsic_matrix")) numbers = numbersIn(wordsIn(json["intrinsic_matrix"].dump(), ' '));
    IntrinsicsFile file{cameraFrom(numbers), number("depth_scale")};
    file.camera.width = int(clampTo(number("width"), 0.0, 1e6));
    file.camera.height = int(clampTo(number("height"), 0.0, 1e6));
    // RealSense states metres per unit.
    if (file.unitsPerMetre > 0 && file.unitsPerMetre < 1)
        file.unitsPerMetre = std::round(1 / file.unitsPerMetre);
    return file;
}

IntrinsicsFile fromWords(const Words& words, const std::filesystem::path& path) {
    constexpr float kMostStretch = 1.5f;  // Of a pixel. Four numbers that give more are in another order.
    const Json labelled = labelledIn(words, path);
    if (labelled.contains("cx") || labelled.contains("fx")) return fromJson(labelled);
    const Numbers numbers = numbersIn(words);
    const Pinhole camera = cameraFrom(numbers);
    if (numbers.size() == 4 && minOf(camera.fx, camera.fy) > 1 &&
        maxOf(camera.fx, camera.fy) > kMostStretch * minOf(camera.fx, camera.fy))
        refuse(path, "its four numbers have no labels, and the first two are too unlike for fx and fy");
    return {camera};
}

bool isSound(const Pinhole& camera) {
    return minOf(camera.fx, camera.fy) > 1 && std::isfinite(camera.fx + camera.fy + camera.cx + camera.cy);
}

/// A comma is decimal if blanks or semicolons separate the numbers and none has a point.
IntrinsicsFile fromText(const std::string& text, const std::filesystem::path& path) {
    const Words plain = wordsIn(text, ' ');
    const auto hasPoint = [](const Word& word) {
        return word.number && !word.isComment && word.text.find('.') < word.text.size();
    };
    if (std::ranges::none_of(plain, hasPoint))
        if (const IntrinsicsFile file = fromWords(wordsIn(text, '.'), path); isSound(file.camera))
            return file;
    return fromWords(plain, path);
}

}  // namespace

IntrinsicsFile readIntrinsics(const std::filesystem::path& path) {
    const std::string given = decodeText(readAtMost(path, kLongestFile), path),
                      text = withPlainSigns(given).value_or(given);
    const IntrinsicsFile file =
        trimmed(text).starts_with('{') ? fromJson(parseShallowJson(text)) : fromText(text, path);
    if (!isSound(file.camera))
        refuse(path, "it holds no camera matrix, nor fx, fy, cx and cy, with focal lengths in pixels");
    return file;
}

}  // namespace maquette
