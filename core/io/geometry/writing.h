#pragma once

#include <cstring>
#include <functional>

#include "core/io/file.h"
#include "core/io/geometry_file.h"

// What the writers of clouds and meshes share.
namespace maquette::geometry_io {

inline constexpr std::string_view kMadeMark = "Made by Maquette";

struct Output {
    const Geometry& geometry;
    const GeometryExtras& extras;
    AtomicFile& file;
    std::filesystem::path path;  ///< Where that will be.

    /// For the header.
    [[nodiscard]] std::string mark() const {
        return std::string(extras.isReconstruction ? kMadeMark : "Converted by Maquette");
    }
    /// In the file's coordinates.
    [[nodiscard]] Vec3d position(std::size_t i) const;
    /// The lowest and the highest corner.
    [[nodiscard]] std::pair<Vec3d, Vec3d> bounds() const;
    /// The error that a position may get: a millionth of the whole, and at most 0.00005.
    [[nodiscard]] double tolerance() const;
    /// Whether floats would miss the tolerance, or one of these steps.
    [[nodiscard]] bool needsDoubles(Vec3d steps) const;
    /// How many decimals keep the tolerance, and each axis's step.
    [[nodiscard]] Vec3i decimals() const;

    /// `append(i, bytes)` adds one record. They are made on all threads, a batch at a time.
    void writeRecords(std::size_t count, const std::function<void(std::size_t, std::string&)>& append) const;
};

template <class T>
void put(std::string& bytes, const T& value, std::size_t size = sizeof(T)) {
    bytes.append(reinterpret_cast<const char*>(&value), size);
}

void writePly(const Output& output);
void writeObj(const Output& output);
void writeStl(const Output& output);
void writeLas(const Output& output);
void writeLaz(const Output& output);  ///< COPC, if the name ends in ".copc.laz".
void writeE57(const Output& output);
void writeXyz(const Output& output);

}  // namespace maquette::geometry_io
