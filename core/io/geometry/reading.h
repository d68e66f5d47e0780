#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/io/geometry_file.h"

// What the readers of clouds and meshes share.
namespace maquette::geometry_io {

struct Source {
    std::filesystem::path path;
    std::string_view bytes;

    /// Throws the Error `bad_geometry`.
    [[noreturn]] void refuse(const std::string& cause) const;
    /// Throws the Error `truncated`; `where` continues "the file ends ".
    [[noreturn]] void refuseCutOff(const std::string& where) const;
    [[noreturn]] void refuseCutOff(std::size_t found, std::size_t promised, std::string_view things) const;
    /// Refuses the line that holds `text`, a part of `bytes`: as cut off, if the file ends within it.
    [[noreturn]] void refuseLine(std::string_view text, const std::string& cause) const;
};

/// What a value of a vertex means.
enum Role { kX, kY, kZ, kNormalX, kNormalY, kNormalZ, kRed, kGreen, kBlue, kNoRole };
using VertexValues = std::array<double, kNoRole + 1>;

/// From the name of a property or column, such as "nx", "Easting" or "Z (m)".
[[nodiscard]] Role roleOf(std::string_view name);

/// A file's content, as a reader finds it.
struct Content {
    std::vector<Vec3d> positions;
    std::vector<Vec3f> normals;
    std::vector<Vec3f> colors;  ///< Up to 1, 255 or 65535: the largest value tells which.
    bool wholeColors = false;   ///< Rules out the range up to 1.
    std::vector<std::int64_t> corners;
    std::vector<std::size_t> polygonEnds;  ///< Into `corners`.
    GeometryExtras extras;

    void add(const VertexValues& values, bool withNormal, bool withColor);
    void endPolygon() { polygonEnds.push_back(corners.size()); }
};

enum class Scalar { Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64, Float, Double };
[[nodiscard]] std::size_t sizeOf(Scalar type);
[[nodiscard]] double loadScalar(const char* at, Scalar type, bool bigEndian = false);

template <class T>
[[nodiscard]] T load(const char* at) {
    T value;
    std::memcpy(&value, at, sizeof(T));
    return value;
}

/// Removes the first line from `text` and returns it. A line ends with LF, CR LF or CR.
std::string_view takeLine(std::string_view& text);
/// Removes the first word from `text` and returns it; empty at the end.
std::string_view takeWord(std::string_view& text);
[[nodiscard]] std::vector<std::string_view> wordsOf(std::string_view text);
/// Takes a decimal comma, "nan" and "inf" too.
[[nodiscard]] std::optional<double> parseReal(std::string_view word);
[[nodiscard]] std::optional<std::size_t> parseCount(std::string_view word);

[[nodiscard]] Content readPly(const Source& source);
[[nodiscard]] Content readObj(const Source& source);
[[nodiscard]] Content readStl(const Source& source);
[[nodiscard]] Content readPcd(const Source& source);
[[nodiscard]] Content readLas(const Source& source);
[[nodiscard]] Content readTable(const Source& source);

/// Checks the faces, makes triangles, drops what is not finite and chooses the origin.
[[nodiscard]] Geometry assemble(const Source& source, Content& content);

}  // namespace maquette::geometry_io
