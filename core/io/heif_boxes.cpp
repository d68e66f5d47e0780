#include "core/io/heif_boxes.h"

#include <array>
#include <cstdint>
#include <vector>

namespace maquette {
namespace {

constexpr std::size_t kHeaderBytes = 8;
/// Of the version and the flags, with which the body of some boxes starts.
constexpr std::size_t kVersionBytes = 4;

std::string_view skip(std::string_view& bytes, std::size_t count) {
    const std::string_view first = bytes.substr(0, count);
    bytes.remove_prefix(first.size());
    return first;
}

/// Removes a big-endian number.
std::uint64_t take(std::string_view& bytes, std::size_t count) {
    std::uint64_t value = 0;
    for (const char byte : skip(bytes, count)) value = value << 8 | std::uint8_t(byte);
    return value;
}

std::string bigEndian(std::uint64_t value, std::size_t count) {
    std::string bytes;
    while (count-- > 0) bytes += char(value >> (8 * count));
    return bytes;
}

struct Box {
    std::string_view type, body, whole;
};

std::vector<Box> boxesIn(std::string_view bytes) {
    std::vector<Box> boxes;
    while (bytes.size() >= kHeaderBytes && boxes.size() < kMostHeifBoxes) {
        std::string_view rest = bytes;
        std::uint64_t size = take(rest, 4);
        const std::string_view type = skip(rest, 4);
        if (size <= 1) size = size == 1 ? take(rest, 8) : bytes.size();
        const std::size_t header = bytes.size() - rest.size();
        if (size < header || size > bytes.size()) break;
        boxes.push_back({type, rest.substr(0, size - header), skip(bytes, size)});
    }
    return boxes;
}

Box boxIn(std::string_view bytes, std::string_view type) {
    for (const Box& box : boxesIn(bytes))
        if (box.type == type) return box;
    return {};
}

std::string boxOf(std::string_view type, const std::string& body) {
    return bigEndian(kHeaderBytes + body.size(), 4).append(type).append(body);
}

/// Removes the version and the flags. Items have short numbers in the first version of a box.
std::size_t takeItemWidth(std::string_view& body) {
    return take(body, kVersionBytes) >> 24 == 0 ? 2 : 4;
}

std::string_view metaOf(std::string_view bytes) {
    std::string_view body = boxIn(bytes, "meta").body;
    skip(body, kVersionBytes);
    return body;
}

std::uint64_t primaryItemIn(std::string_view meta) {
    std::string_view body = boxIn(meta, "pitm").body;
    const std::size_t width = takeItemWidth(body);
    return take(body, width);
}

/// In the order in which they apply.
std::vector<Box> primaryPropertiesIn(std::string_view meta) {
    const std::string_view holder = boxIn(meta, "iprp").body;
    const std::vector<Box> all = boxesIn(boxIn(holder, "ipco").body);
    std::string_view map = boxIn(holder, "ipma").body;
    const std::size_t indexWidth = map.size() >= kVersionBytes && (map[3] & 1) != 0 ? 2 : 1;
    const std::size_t itemWidth = takeItemWidth(map);
    const std::uint64_t primary = primaryItemIn(meta);
    skip(map, 4);  // The number of entries.
    while (!map.empty()) {
        const std::uint64_t item = take(map, itemWidth);
        std::string_view indices = skip(map, take(map, 1) * indexWidth);
        if (item != primary) continue;
        std::vector<Box> own;
        while (!indices.empty())
            // They count from 1, and their first bit says whether the property is essential.
            if (const std::uint64_t index = take(indices, indexWidth) & (indexWidth == 1 ? 0x7f : 0x7fff);
                index >= 1 && index <= all.size())
                own.push_back(all[index - 1]);
        return own;
    }
    return {};
}

/// The box has four fractions: the size, and the offset of the middle.
void crop(std::string_view body, Vec2i storedSize, HeifView& view) {
    std::array<double, 4> values{};
    for (double& value : values) {
        const double above = std::int32_t(take(body, 4));
        value = above / double(take(body, 4));
    }
    for (int axis = 0; axis < 2; ++axis) {
        const double size = std::round(values[axis]);
        const double corner = std::floor(values[2 + axis] + (storedSize[axis] - size) / 2);
        if (!(size >= 1 && corner >= 0 && corner + size <= storedSize[axis])) continue;
        view.size[axis] = int(size);
        view.corner[axis] = int(corner);
    }
}

std::string plainReferences(std::string_view body, std::uint64_t primary) {
    std::string kept(body.substr(0, kVersionBytes));
    const std::size_t width = takeItemWidth(body);
    for (const Box& reference : boxesIn(body)) {
        if (reference.type != "auxl" && reference.type != "cdsc" && reference.type != "thmb") {
            kept += reference.whole;
            continue;
        }
        std::string_view items = reference.body;
        const std::string from(skip(items, width));
        skip(items, 2);  // Their number.
        bool isOfPrimary = false;
        while (items.size() >= width) isOfPrimary |= take(items, width) == primary;
        if (isOfPrimary) kept += boxOf(reference.type, from + bigEndian(1, 2) + bigEndian(primary, width));
    }
    return kept;
}

}  // namespace

HeifView heifViewOf(std::string_view bytes, Vec2i storedSize) {
    // By the quarter turns to the left, without and with a swap of left and right after them.
    constexpr std::array<std::array<int, 4>, 2> kOrientations{{{1, 8, 3, 6}, {2, 7, 4, 5}}};
    HeifView view{.size = storedSize};
    unsigned turns = 0;
    bool isMirrored = false;
    for (Box property : primaryPropertiesIn(metaOf(bytes))) {
        if (property.type == "clap") crop(property.body, storedSize, view);
        if (property.type == "irot") {
            turns += unsigned(take(property.body, 1)) * (isMirrored ? 3 : 1);
        } else if (property.type == "imir") {
            isMirrored = !isMirrored;
            if ((take(property.body, 1) & 1) == 0) turns += 2;  // It swaps top and bottom.
        } else {
            continue;
        }
        view.orientation = kOrientations[isMirrored ? 1 : 0][turns % 4];
    }
    return view;
}

std::string withPlainReferences(std::string_view bytes) {
    const std::string_view meta = metaOf(bytes);
    const Box references = boxIn(meta, "iref"), primary = boxIn(meta, "pitm");
    std::string file(bytes);
    if (references.whole.empty() || primary.whole.empty()) return file;
    const std::string plain = boxOf("iref", plainReferences(references.body, primaryItemIn(meta)));
    // Offsets in the file must hold, so the box of the primary item is padded by what the other has lost.
    std::string padded(primary.body);
    padded.resize(primary.whole.size() + references.whole.size() - plain.size() - kHeaderBytes);
    std::array<std::pair<std::string_view, std::string>, 2> changes{
        {{references.whole, plain}, {primary.whole, boxOf("pitm", padded)}}};
    if (references.whole.data() < primary.whole.data()) std::swap(changes[0], changes[1]);
    for (const auto& [old, fresh] : changes)
        file.replace(std::size_t(old.data() - bytes.data()), old.size(), fresh);
    return file;
}

}  // namespace maquette
