#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/io/geometry_file.h"

// What the readers of clouds and meshes share.
namespace maquette::geometry_io {

struct Source {
    std::filesystem::path path;
    std::string_view bytes;
    ReadFor purpose = ReadFor::Use;

    /// The number of the line that holds `text`, a part of `bytes`.
    [[nodiscard]] std::size_t lineOf(std::string_view text) const;
    /// `message` follows the file's name.
    [[nodiscard]] Warning warning(const char* code, const std::string& message) const;
    /// Throws the Error `bad_geometry`.
    [[noreturn]] void refuse(const std::string& cause) const;
    /// Throws the Error `truncated`; `where` continues "the file ends ".
    [[noreturn]] void refuseCutOff(const std::string& where) const;
    [[noreturn]] void refuseCutOff(std::size_t found, std::size_t promised, std::string_view things) const;
    /// Refuses the line that holds `text`, a part of `bytes`: as cut off, if the file ends within it.
    [[noreturn]] void refuseLine(std::string_view text, const std::string& cause) const;
};

/// What a value of a vertex means. From `kFirstField` come those of `PointRecords`.
enum Role {
    kX,
    kY,
    kZ,
    kNormalX,
    kNormalY,
    kNormalZ,
    kRed,
    kGreen,
    kBlue,
    kFirstField,
    kTime = kFirstField + int(PointRecords::kFieldCount),
    kInvalid,
    kNoRole
};
using Roles = std::bitset<kNoRole + 1>;

[[nodiscard]] constexpr Role roleOf(PointRecords::Field field) {
    return Role(kFirstField + int(field));
}

using VertexValues = std::array<double, kNoRole + 1>;

/// From the name of a property or column, such as "nx", "GpsTime" or "Z (m)".
[[nodiscard]] Role roleOf(std::string_view name);
/// In lower case, without its unit and punctuation, and with a question mark for each run of letters beyond
/// ASCII, so that their encoding does not matter.
[[nodiscard]] std::string plainName(std::string_view name);

/// A file's content, as a reader finds it.
struct Content {
    std::vector<Vec3d> positions;
    std::vector<Vec3f> normals;
    std::vector<Vec3f> colors;  ///< Up to 1, 255 or 65535: their values tell which.
    bool wholeColors = false;   ///< Rules out the range up to 1.
    std::vector<std::int64_t> corners;
    std::vector<std::size_t> polygonEnds;  ///< Into `corners`.
    std::vector<bool> invalid;             ///< Empty, or whether the file marks each point so.
    bool dropsInvalid = false;
    GeometryExtras extras;

    /// `roles` are the values that the file has.
    void add(const Source& source, const VertexValues& values, const Roles& roles);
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

/// The numbers of a PLY or PCD file in text. It should have a line for each row, and one that has not is
/// believed only if its numbers come out even.
class TextRows {
public:
    TextRows(const Source& source, std::string_view text) : source_(source), rest_(text) {}

    /// Empty at the end of the file.
    [[nodiscard]] std::string_view takeWord();
    void endRow();
    /// Refuses the first line that was not one row, if there was one.
    void refuseIfUneven() const;
    /// Refuses, or warns of, what is left.
    void finish(Content& content) const;
    [[nodiscard]] std::string_view rest() const { return rest_; }

private:
    const Source& source_;
    std::string_view rest_, last_, uneven_;
};

[[nodiscard]] Content readPly(const Source& source);
[[nodiscard]] Content readObj(const Source& source);
[[nodiscard]] Content readStl(const Source& source);
[[nodiscard]] Content readPcd(const Source& source);
[[nodiscard]] Content readLas(const Source& source);
[[nodiscard]] Content readTable(const Source& source);
[[nodiscard]] Content readPtx(const Source& source);
[[nodiscard]] Content readE57(const Source& source);
[[nodiscard]] Content readGlb(const Source& source);

/// Adds faces that cover the polygon, and returns false if it is too intricate for that.
[[nodiscard]] bool triangulate(const std::vector<int>& ring, const std::vector<Vec3d>& points,
                               std::vector<Vec3i>& faces);

/// Checks the faces, makes triangles, drops what is not finite and chooses the origin.
[[nodiscard]] Geometry assemble(const Source& source, Content& content);

}  // namespace maquette::geometry_io
