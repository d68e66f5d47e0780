#include <fmt/core.h>

#include <unordered_map>

#include "core/base/text.h"
#include "core/io/geometry/reading.h"

namespace maquette::geometry_io {
namespace {

constexpr std::size_t kHeaderBytes = 84, kFacetBytes = 50;

/// STL repeats a vertex for each of its faces; equal ones become one again.
class Welder {
public:
    void addCorner(Vec3d position) {
        const auto [entry, fresh] = indices_.try_emplace(position, content.positions.size());
        if (fresh) content.positions.push_back(position);
        content.corners.push_back(entry->second);
    }

    Content content;

private:
    struct Hash {
        std::size_t operator()(Vec3d p) const {
            const std::hash<double> hash;
            return (hash(p.x) * 31 + hash(p.y)) * 31 + hash(p.z);
        }
    };
    std::unordered_map<Vec3d, std::int64_t, Hash> indices_;
};

/// Many binary files start with "solid" too, but their count has a zero byte, or fits their size.
bool isText(std::string_view bytes) {
    if (bytes.size() >= kHeaderBytes &&
        bytes.size() == kHeaderBytes + kFacetBytes * load<std::uint32_t>(&bytes[80]))
        return false;
    const std::string_view start = bytes.substr(0, 512);
    return lowerCase(trimmed(start)).starts_with("solid") && start.find('\0') == std::string_view::npos;
}

Content readBinary(const Source& source) {
    if (source.bytes.size() < kHeaderBytes) source.refuseCutOff("in its header");
    const std::size_t count = load<std::uint32_t>(&source.bytes[80]),
                      found = (source.bytes.size() - kHeaderBytes) / kFacetBytes;
    if (found < count) source.refuseCutOff(found, count, "faces");
    Welder welder;
    for (std::size_t face = 0; face < count; ++face) {
        for (std::size_t corner = 1; corner <= 3; ++corner)
            welder.addCorner(
                load<Vec3f>(&source.bytes[kHeaderBytes + face * kFacetBytes + corner * sizeof(Vec3f)])
                    .as<double>());
        welder.content.endPolygon();
    }
    return std::move(welder.content);
}

Content readText(const Source& source) {
    Welder welder;
    bool closed = false;
    std::string_view rest = source.bytes;
    for (std::string_view word = takeWord(rest); !word.empty(); word = takeWord(rest)) {
        const std::string keyword = lowerCase(word);
        if (keyword == "solid" || keyword == "endsolid") {
            closed = keyword == "endsolid";
            takeLine(rest);
        } else if (keyword == "endloop") {
            welder.content.endPolygon();
        } else if (keyword == "vertex") {
            Vec3d position;
            for (int axis = 0; axis < 3; ++axis) {
                const std::optional<double> number = parseReal(takeWord(rest));
                if (!number) source.refuseLine(word, "has fewer than three coordinates");
                position[axis] = *number;
            }
            welder.addCorner(position);
        }
    }
    if (!closed)
        source.refuseCutOff(fmt::format("after {}, with no \"endsolid\"",
                                        counted(welder.content.polygonEnds.size(), "face")));
    return std::move(welder.content);
}

}  // namespace

Content readStl(const Source& source) {
    return isText(source.bytes) ? readText(source) : readBinary(source);
}

}  // namespace maquette::geometry_io
