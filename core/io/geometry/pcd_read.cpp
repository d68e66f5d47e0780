
#include <algorithm>
#include <bit>
#include <map>

#include "core/base/text.h"
#include "core/io/geometry/reading.h"

namespace maquette::geometry_io {
namespace {

struct Field {
    Role role = kNoRole;
    bool packedColor = false;
    Scalar type = Scalar::Float;
    std::size_t count = 1;
    std::size_t offset = 0;  ///< In a point's record.
};

struct Header {
    std::vector<Field> fields;
    std::size_t points = 0, recordBytes = 0;
    Roles roles;
    std::string encoding;
    Vec3d viewpoint;
    std::string_view data;
};

using Entries = std::map<std::string, std::vector<std::string_view>>;

Scalar typeOf(const Source& source, std::string_view letter, std::size_t size) {
    if (letter == "F" && (size == 4 || size == 8)) return size == 4 ? Scalar::Float : Scalar::Double;
    if ((letter != "I" && letter != "U") || !std::has_single_bit(size) || size > 8)
        source.refuse("a field has a type that PCD does not have");
    return Scalar(2 * std::countr_zero(size) + (letter == "U" ? 1 : 0));
}

/// The whole number at `index` after `key`.
std::size_t numberOf(const Source& source, Entries& entries, const std::string& key, std::size_t index,
                     std::size_t otherwise) {
    if (index >= entries[key].size()) return otherwise;
    const std::optional<std::size_t> number = parseCount(entries[key][index]);
    if (!number || *number >> 32 != 0) source.refuseLine(entries[key][index], "does not hold a usable count");
    return *number;
}

Header headerOf(const Source& source) {
    Header header{.data = source.bytes};
    Entries entries;
    while (!entries.contains("data")) {
        if (header.data.empty() && !entries.contains("version") && !entries.contains("fields") &&
            !source.bytes.starts_with('#'))
            source.refuse("it does not start like a PCD file");
        if (header.data.empty()) source.refuseCutOff("in its header");
        std::string_view line = takeLine(header.data);
        const std::string key = lowerCase(takeWord(line));
        entries[key == "columns" ? "fields" : key] = wordsOf(line);
    }
    header.encoding = entries["data"].empty() ? "" : lowerCase(entries["data"][0]);
    header.points =
        numberOf(source, entries, "points", 0,
                 numberOf(source, entries, "width", 0, 0) * numberOf(source, entries, "height", 0, 1));
    for (std::size_t i = 0; i < entries["fields"].size(); ++i) {
        const std::string_view name = entries["fields"][i];
        Field field{.role = roleOf(name) > kZ || name.size() == 1 ? roleOf(name) : kNoRole,
                    .type = typeOf(source, i < entries["type"].size() ? entries["type"][i] : "F",
                                   numberOf(source, entries, "size", i, 4)),
                    .count = numberOf(source, entries, "count", i, 1),
                    .offset = header.recordBytes};
        if (field.count == 0) continue;
        field.packedColor = (name == "rgb" || name == "rgba") && sizeOf(field.type) == 4;
        header.recordBytes += sizeOf(field.type) * field.count;
        header.roles.set(field.packedColor ? kBlue : field.role);
        header.fields.push_back(field);
    }
    for (const Role axis : {kX, kY, kZ})
        if (std::ranges::count(header.fields, axis, &Field::role) == 0)
            source.refuse("its points have no x, y and z");
    if (const auto& words = entries["viewpoint"]; words.size() >= 3) {
        header.viewpoint = {parseNumber(words[0]).value_or(0), parseNumber(words[1]).value_or(0),
                            parseNumber(words[2]).value_or(0)};
    }
    return header;
}

void unpackColor(std::uint32_t bits, VertexValues& values) {
    for (int channel = 0; channel < 3; ++channel) values[kRed + channel] = (bits >> (16 - 8 * channel)) & 255;
}

/// LZF: a control byte below 32 starts that many plus one literal bytes; any other, a copy of earlier output.
std::string expand(const Source& source, std::string_view packed, std::size_t size) {
    std::string out;
    const auto next = [&]() -> std::size_t {
        if (packed.empty()) source.refuse("its compressed data is damaged");
        const auto byte = std::uint8_t(packed.front());
        packed.remove_prefix(1);
        return byte;
    };
    while (out.size() < size) {
        const std::size_t control = next();
        if (control < 32) {
            for (std::size_t i = 0; i <= control; ++i) out.push_back(char(next()));
            continue;
        }
        const std::size_t length = 2 + (control >> 5) + (control >> 5 == 7 ? next() : 0);
        const std::size_t distance = 1 + ((control & 31) << 8) + next();
        if (distance > out.size()) source.refuse("its compressed data is damaged");
        for (std::size_t i = 0; i < length; ++i) out.push_back(out[out.size() - distance]);
    }
    return out;
}

/// Compressed data holds one field of all points after another; plain data, one point after another.
void readBinary(const Source& source, const Header& header, Content& content) {
    const bool compressed = header.encoding == "binary_compressed";
    std::string expanded;
    if (compressed) {
        if (header.data.size() < 8) source.refuseCutOff("before its compressed data");
        const std::size_t packed = load<std::uint32_t>(header.data.data());
        if (header.data.size() - 8 < packed)
            source.refuseCutOff(header.data.size() - 8, packed, "compressed bytes");
        expanded = expand(source, header.data.substr(8, packed), load<std::uint32_t>(&header.data[4]));
    }
    const std::string_view data = compressed ? expanded : header.data;
    if (data.size() / header.recordBytes < header.points)
        source.refuseCutOff(data.size() / header.recordBytes, header.points, "points");
    VertexValues values{};
    for (std::size_t i = 0; i < header.points; ++i) {
        for (const Field& field : header.fields) {
            const char* at =
                &data[compressed ? field.offset * header.points + i * field.count * sizeOf(field.type)
                                 : field.offset + i * header.recordBytes];
            if (field.packedColor) unpackColor(load<std::uint32_t>(at), values);
            values[field.role] = loadScalar(at, field.type);
        }
        content.add(source, values, header.roles);
    }
}

void readText(const Source& source, const Header& header, Content& content) {
    TextRows rows(source, header.data);
    VertexValues values{};
    for (std::size_t i = 0; i < header.points; ++i) {
        for (const Field& field : header.fields) {
            for (std::size_t k = 0; k < field.count; ++k) {
                const std::string_view word = rows.takeWord();
                const std::optional<double> number = parseReal(word);
                if (!number) rows.refuseIfUneven();
                if (!number && rows.rest().empty()) source.refuseCutOff(i, header.points, "points");
                if (!number) source.refuseLine(word, "holds something that is not a number");
                values[field.role] = *number;
                // A colour is written as a whole number, or as the float that has its bits.
                if (field.packedColor)
                    unpackColor(std::uint32_t(
                                    parseCount(word).value_or(std::bit_cast<std::uint32_t>(float(*number)))),
                                values);
            }
        }
        rows.endRow();
        content.add(source, values, header.roles);
    }
    rows.finish(content);
}

}  // namespace

Content readPcd(const Source& source) {
    const Header header = headerOf(source);
    Content content;
    content.wholeColors = std::ranges::any_of(header.fields, &Field::packedColor);
    if (header.viewpoint != Vec3d{}) content.extras.stations = {{header.viewpoint, header.points}};
    if (header.encoding == "ascii")
        readText(source, header, content);
    else if (header.encoding == "binary" || header.encoding == "binary_compressed")
        readBinary(source, header, content);
    else if (header.data.empty())
        source.refuseCutOff("in its header");
    else
        source.refuse("its header names no known encoding");
    return content;
}

}  // namespace maquette::geometry_io
