#include "core/io/tiff_tags.h"

#include "core/base/text.h"

namespace maquette {
namespace {

enum Type : unsigned { kByte = 1, kShort = 3, kLong = 4, kRational = 5, kSignedRational = 10, kPointer = 13 };
constexpr std::array<std::size_t, 14> kTypeBytes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
constexpr int kExifPointerTag = 0x8769, kGpsPointerTag = 0x8825;
constexpr std::size_t kEntryBytes = 12, kLongestText = 256;

}  // namespace

TiffTags::TiffTags(std::string_view bytes) : bytes_(bytes), bigEndian_(bytes.starts_with("MM")) {
    constexpr unsigned kBigTiff = 43;  // Its directories have another layout.
    if ((!bigEndian_ && !bytes.starts_with("II")) || unsignedAt(2, 2) == kBigTiff) return;
    starts_[Main] = unsignedAt(4, 4);
    const auto pointer = [&](int tag) { return std::size_t(std::max(0.0, number(Main, tag).value_or(0))); };
    starts_[Exif] = pointer(kExifPointerTag);
    starts_[Gps] = pointer(kGpsPointerTag);
}

std::uint32_t TiffTags::unsignedAt(std::size_t offset, std::size_t width) const {
    if (offset + width > bytes_.size()) return 0;
    std::uint32_t value = 0;
    for (std::size_t i = 0; i < width; ++i)
        value = value << 8 | std::uint8_t(bytes_[offset + (bigEndian_ ? i : width - 1 - i)]);
    return value;
}

std::optional<TiffTags::Entry> TiffTags::find(Directory directory, int tag) const {
    const std::size_t start = starts_[directory], count = start == 0 ? 0 : unsignedAt(start, 2);
    for (std::size_t at = start + 2; at < start + 2 + count * kEntryBytes; at += kEntryBytes) {
        if (at + kEntryBytes > bytes_.size()) break;
        if (unsignedAt(at, 2) != unsigned(tag)) continue;
        Entry entry{unsignedAt(at + 2, 2), unsignedAt(at + 4, 4), at + 8};
        const std::size_t size = entry.type < kTypeBytes.size() ? entry.count * kTypeBytes[entry.type] : 0;
        if (size > 4) entry.offset = unsignedAt(entry.offset, 4);
        if (size > 0 && entry.offset + size <= bytes_.size()) return entry;
    }
    return {};
}

std::optional<double> TiffTags::number(Directory directory, int tag, unsigned index) const {
    const std::optional<Entry> entry = find(directory, tag);
    if (!entry || index >= entry->count) return {};
    const std::size_t at = entry->offset + index * kTypeBytes[entry->type];
    const auto ratio = [](double above, double below) {
        return below == 0 ? std::nullopt : std::optional(above / below);
    };
    switch (entry->type) {
    case kByte:
    case kShort:
    case kLong:
    case kPointer: return unsignedAt(at, kTypeBytes[entry->type]);
    case kRational: return ratio(unsignedAt(at, 4), unsignedAt(at + 4, 4));
    case kSignedRational: return ratio(std::int32_t(unsignedAt(at, 4)), std::int32_t(unsignedAt(at + 4, 4)));
    default: return {};
    }
}

std::string TiffTags::text(Directory directory, int tag) const {
    const std::optional<Entry> entry = find(directory, tag);
    if (!entry) return {};
    const std::string_view stored = bytes_.substr(entry->offset, std::min(entry->count, kLongestText));
    std::string result;
    for (const char letter : stored.substr(0, stored.find('\0')))
        if (letter >= ' ' && letter <= '~') result += letter;
    return std::string(trimmed(result));
}

}  // namespace maquette
