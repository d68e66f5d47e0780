#include "core/io/geometry/reading.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/base/text.h"

namespace maquette::geometry_io {
namespace {

bool isBlank(char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

}  // namespace

void Source::refuse(const std::string& cause) const {
    throw Error({.code = "bad_geometry",
                 .subject = path.string(),
                 .cause = cause,
                 .remedy = "Check that the extension fits the content, or export the file again."});
}

void Source::refuseCutOff(const std::string& where) const {
    throw Error({.code = "truncated",
                 .subject = path.string(),
                 .cause = "the file ends " + where,
                 .remedy = "Copy or export it again."});
}

void Source::refuseCutOff(std::size_t found, std::size_t promised, std::string_view things) const {
    refuseCutOff(fmt::format("after {} of {} {}", found, promised, things));
}

std::size_t Source::lineOf(std::string_view text) const {
    const std::size_t offset = text.data() - bytes.data();
    std::size_t line = 0;
    for (std::string_view rest = bytes; !rest.empty() && bytes.size() - rest.size() <= offset; ++line)
        takeLine(rest);
    return line;
}

Warning Source::warning(const char* code, const std::string& message) const {
    return {code, path.filename().string() + ": " + message};
}

void Source::refuseLine(std::string_view text, const std::string& cause) const {
    if (bytes.find_first_of("\r\n", text.data() - bytes.data()) == std::string_view::npos)
        refuseCutOff(fmt::format("in the middle of line {}", lineOf(text)));
    refuse(fmt::format("line {} {}", lineOf(text), cause));
}

std::string plainName(std::string_view name) {
    std::string lower = lowerCase(trimmed(name.substr(0, name.find_first_of("(["))));
    for (const std::string_view unit : {"m", "mm", "cm", "ft", "deg"})
        if (const std::size_t gap = lower.find_last_of("_ /");
            gap < lower.size() && lower.substr(gap + 1) == unit)
            lower.resize(gap);
    std::string plain;
    for (const char letter : lower) {
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) plain += letter;
        if (std::uint8_t(letter) >= 0x80 && !plain.ends_with('?')) plain += '?';
    }
    return plain;
}

Role roleOf(std::string_view name) {
    static const std::array<std::vector<std::string_view>, kNoRole> kNames{{
        {"x", "posx", "positionx", "xcoord", "points0"},
        {"y", "posy", "positiony", "ycoord", "points1"},
        {"z", "posz", "positionz", "zcoord", "points2"},
        {"nx", "normalx"},
        {"ny", "normaly"},
        {"nz", "normalz"},
        {"red", "r", "rf", "diffusered"},
        {"green", "g", "gf", "diffusegreen"},
        {"blue", "b", "bf", "diffuseblue"},
        {"intensity"},
        {"classification", "class"},
        {"classflags"},
        {"returnnumber"},
        {"numberofreturns"},
        {"scanangle", "scananglerank"},
        {"userdata"},
        {"pointsourceid"},
        {"gpstime"},
        {"omit"},
    }};
    std::string plain = plainName(name);
    if (plain.starts_with("scalar")) plain.erase(0, 6);  // CloudCompare's name for any further value.
    for (int role = 0; role < kNoRole; ++role)
        if (std::ranges::count(kNames[role], plain) > 0) return Role(role);
    return kNoRole;
}

void Content::add(const Source& source, const VertexValues& values, const Roles& roles) {
    const auto triple = [&](int first) { return Vec3d{values[first], values[first + 1], values[first + 2]}; };
    positions.push_back(triple(kX));
    if (roles[kNormalZ]) normals.push_back(triple(kNormalX).as<float>());
    if (roles[kBlue]) colors.push_back(triple(kRed).as<float>());
    if (roles[kInvalid]) invalid.push_back(values[kInvalid] != 0);
    if (source.purpose == ReadFor::Use) return;
    for (int role = kFirstField; role < kTime; ++role)
        if (roles[role]) extras.records.fields[role - kFirstField].push_back(float(values[role]));
    if (roles[kTime]) extras.records.times.push_back(values[kTime]);
}

std::string_view TextRows::takeWord() {
    const std::string_view word = geometry_io::takeWord(rest_);
    if (uneven_.empty() && !last_.empty() && !word.empty() &&
        std::any_of(last_.end(), word.begin(), [](char letter) { return letter == '\n' || letter == '\r'; }))
        uneven_ = last_;
    return last_ = word;
}

void TextRows::endRow() {
    std::size_t at = 0;
    while (at < rest_.size() && (rest_[at] == ' ' || rest_[at] == '\t')) ++at;
    if (uneven_.empty() && at < rest_.size() && !isBlank(rest_[at])) uneven_ = last_;
    last_ = {};
}

void TextRows::refuseIfUneven() const {
    if (!uneven_.empty())
        source_.refuse(fmt::format("line {} does not hold the values that the header declares",
                                   source_.lineOf(uneven_)));
}

void TextRows::finish(Content& content) const {
    std::size_t surplus = 0;
    for (std::string_view rest = rest_; !rest.empty();) {
        std::string_view line = takeLine(rest);
        surplus += parseReal(geometry_io::takeWord(line)) ? 1 : 0;
    }
    if (surplus == 0) return;
    refuseIfUneven();
    content.extras.warnings.push_back(source_.warning(
        "surplus_lines",
        fmt::format("left out {} beyond those that the file announces.", counted(surplus, "line"))));
}

std::size_t sizeOf(Scalar type) {
    constexpr std::size_t kSizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return kSizes[int(type)];
}

double loadScalar(const char* at, Scalar type, bool bigEndian) {
    char turned[8] = {};
    if (bigEndian) {
        std::reverse_copy(at, at + sizeOf(type), turned);
        at = turned;
    }
    switch (type) {
    case Scalar::Int8: return load<std::int8_t>(at);
    case Scalar::Uint8: return load<std::uint8_t>(at);
    case Scalar::Int16: return load<std::int16_t>(at);
    case Scalar::Uint16: return load<std::uint16_t>(at);
    case Scalar::Int32: return load<std::int32_t>(at);
    case Scalar::Uint32: return load<std::uint32_t>(at);
    case Scalar::Int64: return double(load<std::int64_t>(at));
    case Scalar::Uint64: return double(load<std::uint64_t>(at));
    case Scalar::Float: return load<float>(at);
    case Scalar::Double: break;
    }
    return load<double>(at);
}

std::string_view takeLine(std::string_view& text) {
    std::size_t end = 0;
    while (end < text.size() && text[end] != '\n' && text[end] != '\r') ++end;
    const std::string_view line = text.substr(0, end);
    text.remove_prefix(minOf(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
    return line;
}

std::string_view takeWord(std::string_view& text) {
    std::size_t begin = 0;
    while (begin < text.size() && isBlank(text[begin])) ++begin;
    std::size_t end = begin;
    while (end < text.size() && !isBlank(text[end])) ++end;
    const std::string_view word = text.substr(begin, end - begin);
    text.remove_prefix(end);
    return word;
}

std::vector<std::string_view> wordsOf(std::string_view text) {
    std::vector<std::string_view> words;
    for (std::string_view word = takeWord(text); !word.empty(); word = takeWord(text)) words.push_back(word);
    return words;
}

std::optional<double> parseReal(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    double number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error == std::errc() && end == word.data() + word.size()) return number;
    if (word.find(".#") != std::string_view::npos) return NAN;  // "1.#QNAN", from Microsoft's old library.
    const std::size_t comma = word.find(',');
    if (comma == std::string_view::npos || word.find(',', comma + 1) != std::string_view::npos) return {};
    std::string withPoint(word);
    withPoint[comma] = '.';
    return parseNumber(withPoint);
}

std::optional<std::size_t> parseCount(std::string_view word) {
    std::size_t count = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), count);
    if (error != std::errc() || end != word.data() + word.size()) return {};
    return count;
}

}  // namespace maquette::geometry_io
