#include "core/project/project_json.h"

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/project/file_hash.h"
#include "core/project/photo_search.h"

namespace maquette {
namespace {

using Json = nlohmann::json;

/// A number that is out of range becomes the nearest that is in it; a plain cast would be undefined.
template <class Whole>
Whole wholeNumber(const Json& json) {
    if (!json.is_number_float()) return json.get<Whole>();
    using Limits = std::numeric_limits<Whole>;
    const auto number = json.get<double>();
    if (number >= double(Limits::max())) return Limits::max();
    return number <= double(Limits::min()) ? Limits::min() : Whole(number);
}

template <class Whole>
Whole wholeNumberIn(const Json& json, const char* key, Whole otherwise) {
    return json.contains(key) ? wholeNumber<Whole>(json.at(key)) : otherwise;
}

/// File names need not be UTF-8, as JSON's strings must; those are kept as lists of bytes.
Json nameToJson(const std::string& name) {
    Json text = name;
    const bool valid = text.dump(-1, ' ', false, Json::error_handler_t::ignore) ==
                       text.dump(-1, ' ', false, Json::error_handler_t::replace);
    return valid ? text : Json(std::vector<std::uint8_t>(name.begin(), name.end()));
}

std::string nameFromJson(const Json& json) {
    if (!json.is_array()) return json.get<std::string>();
    std::string name;
    for (const Json& byte : json) name += char(wholeNumber<std::uint8_t>(byte));
    return name;
}

const Json& listIn(const Json& json, const char* key) {
    static const Json none = Json::array();
    return json.contains(key) ? json.at(key) : none;
}

/// Someone who edits the file by hand writes numbers and flags without quotes.
SettingValues valuesIn(const Json& json, const char* key) {
    SettingValues values;
    for (const auto& [name, value] : listIn(json, key).items())
        values[name] =
            value.is_string() || (namesFile(name) && value.is_array()) ? nameFromJson(value) : value.dump();
    return values;
}

Json toJson(const SettingValues& values) {
    Json json = Json::object();
    for (const auto& [key, value] : values) json[key] = namesFile(key) ? nameToJson(value) : Json(value);
    return json;
}

/// Exports name their files after the inputs, so a name must not lead out of their folder.
void checkName(const std::string& name, const Project& project) {
    const std::filesystem::path path = name;
    const bool climbs = std::find(path.begin(), path.end(), "..") != path.end();
    if (!name.empty() && path.is_relative() && !climbs && name.find('\0') == std::string::npos) return;
    throw Error({.code = "unsafe_project",
                 .subject = project.folder.string(),
                 .cause = "the input name \"" + name + "\" leads out of its folder",
                 .remedy = "Make a new project from the inputs."});
}

Json toJson(const Input& input, const Project& project) {
    const auto relative = [&](const std::filesystem::path& path) {
        return nameToJson(path.lexically_proximate(project.folder).generic_string());
    };
    Json json{{"name", nameToJson(input.name)},
              {"path", relative(input.path)},
              {"hash", input.hash},
              {"bytes", input.bytes},
              {"stamp", input.stamp},
              {"kind", input.kind},
              {"capture", nameToJson(input.capture)}};
    for (const auto& [role, path] : input.companions) json["companions"][role] = relative(path);
    if (!input.facts.empty()) json["facts"] = input.facts;
    if (!input.hash.starts_with(input.contents)) json["contents"] = input.contents;
    if (!input.formerContents.empty()) json["former_contents"] = input.formerContents;
    return json;
}

/// In format 1 all inputs are one capture, whose kind the project states.
void addFormat1Capture(Json& project) {
    const std::string kind = project.at("kind");
    for (Json& input : project.at("inputs"))
        input.update({{"kind", kind}, {"capture", kind == "rgbd" ? "recording" : kind}});
}

Input inputFromJson(const Json& json, const Project& project) {
    const auto absolute = [&](const Json& path) {
        return (project.folder / nameFromJson(path)).lexically_normal();
    };
    Input input{.name = nameFromJson(json.at("name")),
                .path = absolute(json.at("path")),
                .hash = json.at("hash").get<std::string>(),
                .bytes = wholeNumberIn(json, "bytes", std::uint64_t{0}),
                .stamp = json.value("stamp", ""),
                .kind = json.at("kind").get<std::string>(),
                .capture = nameFromJson(json.at("capture")),
                .facts = valuesIn(json, "facts")};
    for (const auto& [role, path] : listIn(json, "companions").items())
        input.companions[role] = absolute(path);
    const bool isOneFile = input.companions.empty() && input.facts.empty();
    input.contents = json.value("contents", isOneFile ? input.hash.substr(0, kContentsLength) : "");
    input.formerContents = json.value("former_contents", "");
    checkName(input.name, project);
    return input;
}

/// Three rows of four.
Json matrixToJson(const Mat3d& left, Vec3d lastColumn) {
    std::array<double, 12> rows{};
    for (int i = 0; i < 12; ++i) rows[i] = i % 4 == 3 ? lastColumn[i / 4] : left(i / 4, i % 4);
    return rows;
}

Rigid3d matrixFromJson(const Json& json) {
    const auto rows = json.get<std::array<double, 12>>();
    Rigid3d pose;
    for (int i = 0; i < 12; ++i)
        (i % 4 == 3 ? pose.translation[i / 4] : pose.rotation(i / 4, i % 4)) = rows[i];
    return pose;
}

Json toJson(const Solve& solve) {
    Json anchors = Json::array();
    for (const Anchor& anchor : solve.anchors)
        anchors.push_back({{"photo", nameToJson(anchor.photo)},
                           {"contents", anchor.contents},
                           {"camera_from_frame", matrixToJson(anchor.cameraFromFrame.rotation,
                                                              anchor.cameraFromFrame.translation)}});
    return {{"anchors", anchors}, {"measured", solve.isMeasured}};
}

std::shared_ptr<const Solve> solveFromJson(const Json& json, bool isMeasuredByDefault) {
    Solve solve{.isMeasured = json.value("measured", isMeasuredByDefault)};
    for (const Json& anchor : json.at("anchors"))
        solve.anchors.push_back({nameFromJson(anchor.at("photo")),
                                 matrixFromJson(anchor.at("camera_from_frame")),
                                 anchor.value("contents", "")});
    return shared(std::move(solve));
}

/// Each solve is saved once, and an edit has its place in that list.
Json toJson(const Edit& edit, Json& solves, std::map<std::string, std::size_t>& places) {
    Json json{{"kind", edit.kind}};
    for (const std::string& photo : edit.photos) json["photos"].push_back(nameToJson(photo));
    if (!edit.contents.empty()) json["contents"] = edit.contents;
    if (!edit.numbers.empty()) json["numbers"] = edit.numbers;
    if (!edit.values.empty()) json["values"] = toJson(edit.values);
    if (!edit.previous.empty()) json["previous"] = toJson(edit.previous);
    if (const auto& [solve, frame, isOrphaned] = edit.anchoring; solve) {
        if (places.try_emplace(solve->digest, solves.size()).second) solves.push_back(toJson(*solve));
        json.update({{"solve", places.at(solve->digest)},
                     {"scale", frame.scale},
                     {"frame_from_solve", matrixToJson(frame.rotation, frame.translation)}});
    }
    return json;
}

Edit editFromJson(const Json& json, const std::map<int, std::shared_ptr<const Solve>>& solves,
                  const Project& project) {
    Edit edit{.kind = json.at("kind").get<std::string>(),
              .numbers = listIn(json, "numbers").get<std::vector<double>>(),
              .values = valuesIn(json, "values"),
              .previous = valuesIn(json, "previous"),
              .contents = listIn(json, "contents").get<std::vector<std::string>>()};
    for (const Json& photo : listIn(json, "photos")) edit.photos.push_back(nameFromJson(photo));
    // In format 1 each edit holds its anchors, in its own frame.
    if (json.contains("anchors"))
        edit.anchoring.solve =
            solveFromJson(json, !project.inputs.empty() && project.inputs.front().kind != "photos");
    if (json.contains("solve")) {
        const Rigid3d pose = matrixFromJson(json.at("frame_from_solve"));
        edit.anchoring = {solves.at(wholeNumber<int>(json.at("solve"))),
                          {json.at("scale").get<double>(), pose.rotation, pose.translation}};
    }
    return edit;
}

Json toJson(const Branch& branch) {
    Json json{{"name", nameToJson(branch.name)}, {"stage", branch.stage}};
    for (const auto& [step, key, value] : branch.changes)
        json["changes"].push_back({{"step", step}, {"key", key}, {"value", value}});
    return json;
}

Branch branchFromJson(const Json& json) {
    Branch branch{nameFromJson(json.at("name")), json.at("stage").get<std::string>()};
    for (const Json& change : listIn(json, "changes"))
        branch.changes.push_back({wholeNumber<int>(change.at("step")), change.at("key").get<std::string>(),
                                  change.at("value").get<std::string>()});
    return branch;
}

Json toJson(const KeptSolve& solve) {
    return {{"file", solve.file},   {"basis", solve.basis},     {"photos", solve.photos},
            {"terms", solve.terms}, {"matches", solve.matches}, {"era", solve.era}};
}

KeptSolve keptSolveFromJson(const Json& json) {
    return {.file = json.at("file").get<std::string>(),
            .basis = json.value("basis", ""),
            .photos = json.at("photos").get<std::string>(),
            .terms = json.at("terms").get<std::string>(),
            .matches = json.value("matches", ""),
            .era = wholeNumberIn(json, "era", 0)};
}

Project fromJson(Json json, const std::filesystem::path& folder) {
    const int format = wholeNumber<int>(json.at("format"));
    if (format > kProjectFormat)
        throw Error({.code = "newer_project",
                     .subject = folder.string(),
                     .cause = "a newer Maquette saved this project",
                     .remedy = "Open it with that release or a later one."});
    Project project{.folder = folder, .settings = valuesIn(json, "settings")};
    checkInputCount(json.at("inputs").size(), folder);
    if (format <= 1) addFormat1Capture(json);
    for (const Json& input : json.at("inputs")) project.inputs.push_back(inputFromJson(input, project));
    project.passingKeys = listIn(json, "passing_settings").get<std::set<std::string>>();
    project.displaced = valuesIn(json, "displaced_settings");
    std::map<int, std::shared_ptr<const Solve>> solves;
    for (const Json& solve : listIn(json, "solves"))
        solves.emplace(int(solves.size()), solveFromJson(solve, false));
    for (const Json& edit : listIn(json, "edits"))
        project.edits.push_back(editFromJson(edit, solves, project));
    project.editsApplied =
        std::min(wholeNumberIn(json, "edits_applied", project.edits.size()), project.edits.size());
    for (const Json& branch : listIn(json, "branches")) project.branches.push_back(branchFromJson(branch));
    for (const Json& solve : listIn(json, "kept_solves"))
        project.keptSolves.push_back(keptSolveFromJson(solve));
    return withFileSettings(std::move(project),
                            [&](const auto& path) { return (folder / path).lexically_normal(); });
}

/// One line for each setting, input or edit, which keeps a long recording's file small and still readable.
std::string linesOf(const Json& project) {
    const auto dump = [](const Json& json, int indent) {
        return json.dump(indent, ' ', false, Json::error_handler_t::replace);
    };
    std::string text;
    for (const auto& [key, value] : project.items()) {
        text += (text.empty() ? "{\n\"" : ",\n\"") + key + "\": ";
        if (!value.is_array() || value.empty()) {
            text += dump(value, 1);
            continue;
        }
        for (const Json& element : value)
            text += (&element == &value.front() ? "[\n " : ",\n ") + dump(element, -1);
        text += "\n]";
    }
    return text + "\n}\n";
}

/// The parser could tell as well, but with a callback its time grows with the square of a list's length.
bool isNestedTooDeeply(std::string_view text) {
    constexpr int kDeepest = 32;
    int depth = 0;
    bool isQuoted = false;
    for (std::size_t at = 0; at < text.size() && depth <= kDeepest; ++at) {
        const char letter = text[at];
        if (letter == '\\') ++at;
        if (letter == '"') isQuoted = !isQuoted;
        if (!isQuoted && (letter == '[' || letter == '{')) ++depth;
        if (!isQuoted && (letter == ']' || letter == '}')) --depth;
    }
    return depth > kDeepest;
}

}  // namespace

Project withFileSettings(Project project, const PathChange& change) {
    const auto apply = [&](SettingValues& values) {
        for (auto& [key, value] : values)
            if (namesFile(key) && !value.empty())
                value = change(std::filesystem::path(value)).generic_string();
    };
    apply(project.settings);
    apply(project.displaced);
    for (Edit& edit : project.edits) {
        apply(edit.values);
        apply(edit.previous);
    }
    return project;
}

std::string projectToJson(const Project& original) {
    const Project project = withFileSettings(
        original, [&](const auto& path) { return path.lexically_proximate(original.folder); });
    Json json{{"format", kProjectFormat},
              {"settings", toJson(project.settings)},
              {"edits_applied", project.editsApplied},
              {"passing_settings", project.passingKeys},
              {"displaced_settings", toJson(project.displaced)}};
    json["solves"] = json["inputs"] = json["edits"] = json["branches"] = Json::array();
    for (const Input& input : project.inputs) json["inputs"].push_back(toJson(input, project));
    std::map<std::string, std::size_t> places;
    for (const Edit& edit : project.edits) json["edits"].push_back(toJson(edit, json["solves"], places));
    for (const Branch& branch : project.branches) json["branches"].push_back(toJson(branch));
    for (const KeptSolve& solve : project.keptSolves) json["kept_solves"].push_back(toJson(solve));
    return linesOf(json);
}

Project projectFromJson(const std::string& text, const std::filesystem::path& folder) {
    const auto damaged = [&](const std::string& detail) {
        return Error({.code = "damaged_project",
                      .subject = (folder / "project.json").string(),
                      .cause = "it is damaged (" + detail + ")",
                      .remedy = "Restore it from a backup, or make the project again."});
    };
    if (isNestedTooDeeply(text)) throw damaged("it is nested too deeply");
    try {
        return fromJson(Json::parse(text), folder);
    } catch (const Json::exception& error) {
        const std::string detail = error.what();
        throw damaged(detail.substr(detail.find(' ') + 1));
    } catch (const std::out_of_range&) {
        throw damaged("an edit refers to poses that are not there");
    }
}

}  // namespace maquette
