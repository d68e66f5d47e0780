#include "core/io/three_mf.h"

#include <fmt/compile.h>

#include <bit>
#include <map>
#include <unordered_map>

#include "core/base/parallel.h"
#include "core/io/zip_file.h"

namespace maquette {
namespace {

constexpr std::string_view kTypes = R"(<?xml version="1.0" encoding="UTF-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
</Types>
)";

constexpr std::string_view kRelationships = R"(<?xml version="1.0" encoding="UTF-8"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Target="/3D/3dmodel.model" Id="model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>
)";

constexpr std::string_view kHead = R"(<?xml version="1.0" encoding="UTF-8"?>
<model unit="{}" xml:lang="en-US" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02">
<metadata name="Application">Maquette</metadata>
<resources>
)";

struct Palette {
    std::vector<Rgba8> colors;
    std::vector<int> numbers;  ///< For each vertex.
};

Palette paletteOf(const std::vector<Rgba8>& colors) {
    Palette palette;
    std::unordered_map<std::uint32_t, int> known;
    for (const Rgba8 color : colors) {
        const auto [entry, isNew] = known.try_emplace(std::bit_cast<std::uint32_t>(color), int(known.size()));
        if (isNew) palette.colors.push_back(color);
        palette.numbers.push_back(entry->second);
    }
    return palette;
}

/// `line(i, out)` formats one, on any thread.
template <class Line>
void appendLines(std::string& text, std::size_t count, const Line& line) {
    constexpr std::size_t kPiece = 1 << 13;
    std::vector<fmt::memory_buffer> pieces(ceilDiv(count, kPiece));
    parallelRanges(count, kPiece, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) line(i, fmt::appender(pieces[begin / kPiece]));
    });
    for (const fmt::memory_buffer& piece : pieces) text.append(piece.data(), piece.size());
}

std::string modelOf(const Geometry& solid, const LengthUnit& unit) {
    static const std::map<std::string, const char*> kUnitNames{
        {"m", "meter"}, {"cm", "centimeter"}, {"mm", "millimeter"}, {"in", "inch"}};
    const Palette palette = paletteOf(solid.colors);
    const bool isColored = palette.colors.size() > 1;
    std::string text = fmt::format(kHead, kUnitNames.at(unit.symbol));
    if (isColored) {
        text += "<m:colorgroup id=\"1\">\n";
        appendLines(text, palette.colors.size(), [&](std::size_t i, fmt::appender out) {
            const Rgba8 c = palette.colors[i];
            fmt::format_to(out, "<m:color color=\"#{:02X}{:02X}{:02X}\"/>\n", c.r, c.g, c.b);
        });
        text += "</m:colorgroup>\n";
    }
    text += fmt::format("<object id=\"2\" type=\"model\"{}>\n<mesh>\n<vertices>\n",
                        isColored ? R"( pid="1" pindex="0")" : "");
    appendLines(text, solid.positions.size(), [&](std::size_t i, fmt::appender out) {
        const auto put = [out](auto p) {
            fmt::format_to(out, FMT_COMPILE("<vertex x=\"{}\" y=\"{}\" z=\"{}\"/>\n"), p.x, p.y, p.z);
        };
        solid.origin == Vec3d{} ? put(solid.positions[i])
                                : put(solid.origin + solid.positions[i].as<double>());
    });
    text += "</vertices>\n<triangles>\n";
    appendLines(text, solid.faces.size(), [&](std::size_t i, fmt::appender out) {
        const Vec3i face = solid.faces[i];
        fmt::format_to(out, FMT_COMPILE("<triangle v1=\"{}\" v2=\"{}\" v3=\"{}\""), face.x, face.y, face.z);
        if (isColored)
            fmt::format_to(out, FMT_COMPILE(" pid=\"1\" p1=\"{}\" p2=\"{}\" p3=\"{}\""),
                           palette.numbers[face.x], palette.numbers[face.y], palette.numbers[face.z]);
        fmt::format_to(out, FMT_COMPILE("/>\n"));
    });
    text +=
        "</triangles>\n</mesh>\n</object>\n</resources>\n<build>\n<item "
        "objectid=\"2\"/>\n</build>\n</model>\n";
    return text;
}

}  // namespace

void write3mf(const std::filesystem::path& path, const Geometry& solid, const LengthUnit& unit) {
    const std::string model = modelOf(solid, unit);
    writeZip(path,
             {{"[Content_Types].xml", kTypes}, {"_rels/.rels", kRelationships}, {"3D/3dmodel.model", model}});
}

}  // namespace maquette
