#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

#include "core/io/geometry/e57.h"
#include "core/io/geometry/pdal.h"

// The program pdal encodes the points. It names no coordinate system and draws its identifiers at random, so
// the XML, which ends the file, is written again.
namespace maquette::geometry_io {
namespace {

using e57::kChecksumBytes, e57::kPageBytes, e57::xmlOf;

constexpr std::size_t kContentBytes = kPageBytes - kChecksumBytes;

/// CRC-32C. It takes only a few pages, so it has no table.
void seal(std::string& bytes, std::size_t page) {
    std::uint32_t sum = ~0U;
    for (const char byte : std::string_view(bytes).substr(page * kPageBytes, kContentBytes)) {
        sum ^= std::uint8_t(byte);
        for (int bit = 0; bit < 8; ++bit) sum = (sum >> 1) ^ ((sum & 1) != 0 ? 0x82F63B78 : 0);
    }
    for (std::size_t i = 0; i < kChecksumBytes; ++i)
        bytes[page * kPageBytes + kContentBytes + i] = char(~sum >> (24 - 8 * i));
}

/// Made from the checksums of the points' pages, by FNV-1a.
std::string identifierOf(std::string_view points, std::uint64_t which) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (std::size_t at = kPageBytes + kContentBytes; at + kChecksumBytes <= points.size(); at += kPageBytes)
        hash = (hash ^ load<std::uint32_t>(&points[at])) * 0x100000001b3;
    return fmt::format("{:08x}-{:04x}-8{:03x}-8{:03x}-{:012x}", hash >> 32, hash >> 16 & 0xffff,
                       hash >> 4 & 0xfff, (hash & 0xf) << 8 | which, points.size());
}

}  // namespace

void writeE57(const Output& output) {
    std::string bytes = encodeWithPdal(output, "out.e57", {"--writers.e57.double_precision=true"});
    const std::string given = xmlOf({output.path, bytes, ReadFor::Use});
    auto [fileBytes, start, length] = load<std::array<std::uint64_t, 3>>(&bytes[16]);
    bytes.resize(start);

    pugi::xml_document document;
    document.load_buffer(given.data(), given.size(), pugi::parse_default | pugi::parse_declaration);
    const pugi::xml_node root = document.child("e57Root");
    const auto set = [](pugi::xml_node parent, const char* name, const std::string& text) {
        parent.remove_child(name);
        pugi::xml_node node = parent.append_child(name);
        node.append_attribute("type") = "String";
        node.text() = text.c_str();
    };
    set(root, "guid", identifierOf(bytes, 0));
    set(root.child("data3D").first_child(), "guid", identifierOf(bytes, 1));
    set(root, "description", output.mark());
    set(root, "coordinateMetadata", output.extras.crsWkt);
    std::ostringstream text;
    document.save(text);

    const std::string xml = text.str();
    for (const char letter : xml) {
        if (bytes.size() % kPageBytes == kContentBytes) bytes.append(kChecksumBytes, '\0');
        bytes += letter;
    }
    fileBytes = (bytes.size() / kPageBytes + 1) * kPageBytes;
    length = xml.size();
    bytes.resize(fileBytes);
    std::memcpy(&bytes[16], std::array{fileBytes, start, length}.data(), 3 * sizeof(std::uint64_t));
    seal(bytes, 0);
    for (std::size_t page = start / kPageBytes; page < fileBytes / kPageBytes; ++page) seal(bytes, page);
    output.file.write(bytes);
}

}  // namespace maquette::geometry_io
