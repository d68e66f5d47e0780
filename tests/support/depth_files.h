#pragma once

#include <array>
#include <string>

#include "core/base/image.h"
#include "core/io/geometry/writing.h"

// Depth images of floats, without compression. Each value is a whole-numbered one times `factor`.
namespace maquette::test {

inline std::string floatExr(const Image<std::uint16_t>& depth, float factor) {
    using geometry_io::put;
    std::string bytes("v/1\1\2\0\0\0", 8);
    const auto add = [&](const std::string& name, const char* type, const auto& value, std::size_t size) {
        bytes += name + '\0' + type + '\0';
        put(bytes, std::uint32_t(size));
        put(bytes, value, size);
    };
    add("channels", "chlist", std::array<char, 19>{'R', 0, 2, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1}, 19);
    add("compression", "compression", 0, 1);
    for (const char* name : {"dataWindow", "displayWindow"})
        add(name, "box2i", std::array{0, 0, depth.width - 1, depth.height - 1}, 16);
    add("lineOrder", "lineOrder", 0, 1);
    for (const char* name : {"pixelAspectRatio", "screenWindowWidth"}) add(name, "float", 1.0f, 4);
    add("screenWindowCenter", "v2f", 0.0, 8);
    bytes += '\0';
    const std::uint64_t start = bytes.size() + std::size_t{8} * depth.height, rowBytes = 8 + 4 * depth.width;
    for (int y = 0; y < depth.height; ++y) put(bytes, start + y * rowBytes);
    for (int y = 0; y < depth.height; ++y) {
        put(bytes, std::array{y, 4 * depth.width});
        for (int x = 0; x < depth.width; ++x) put(bytes, depth(x, y) > 0 ? float(depth(x, y)) * factor : NAN);
    }
    return bytes;
}

inline std::string floatTiff(const Image<std::uint16_t>& depth, float factor) {
    using geometry_io::put;
    const int size = 4 * depth.width * depth.height;
    const std::array<int, 2> tags[] = {{256, depth.width}, {257, depth.height}, {258, 32}, {262, 1},
                                       {273, 8},           {279, size},         {339, 3}};
    std::string bytes("II*\0", 4);
    put(bytes, 8 + size);
    for (const std::uint16_t value : depth.pixels) put(bytes, float(value) * factor);
    put(bytes, std::uint16_t(std::size(tags)));
    for (const auto [tag, value] : tags) put(bytes, std::array{tag | 4 << 16, 1, value});
    put(bytes, 0);
    return bytes;
}

}  // namespace maquette::test
