#include "core/io/mask_lists.h"

#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/io/photo_lists.h"
#include "core/io/shallow_json.h"

namespace maquette {

MaskPairs masksInList(const std::string& text) {
    MaskPairs pairs;
    std::istringstream lines = linesOfList(text, "mask_list.txt");
    for (std::string whole; std::getline(lines, whole);) {
        const std::string_view line = trimmed(whole);
        if (const std::size_t gap = line.find_first_of(" \t"); gap < line.size())
            pairs.emplace_back("images/" + std::string(line.substr(0, gap)), trimmed(line.substr(gap)));
    }
    return pairs;
}

MaskPairs masksInTransforms(const std::string& text) {
    using Json = nlohmann::json;
    if (text.find("mask_path") == std::string::npos) return {};
    constexpr int kDepthOfFields = 3;
    const Json json = parseShallowJson(text, kDepthOfFields);
    MaskPairs pairs;
    if (!json.contains("frames")) return pairs;
    for (const Json& frame : json.at("frames")) {
        const auto isText = [&](const char* key) { return frame.contains(key) && frame.at(key).is_string(); };
        if (isText("file_path") && isText("mask_path"))
            pairs.emplace_back(frame.at("file_path").get<std::string>(),
                               frame.at("mask_path").get<std::string>());
    }
    return pairs;
}

}  // namespace maquette
