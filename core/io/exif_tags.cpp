#include "core/io/exif_tags.h"

#include <libexif/exif-data.h>

#include <cmath>
#include <memory>

#include "core/base/text.h"

namespace maquette {
namespace {

constexpr std::size_t kLongestBlock = 1 << 16;

/// Not finite for a fraction over zero, or for a format that no tag of interest has.
double numberAt(const unsigned char* bytes, ExifFormat format, ExifByteOrder order) {
    const auto quotient = [](auto fraction) { return double(fraction.numerator) / fraction.denominator; };
    switch (format) {
    case EXIF_FORMAT_BYTE: return *bytes;
    case EXIF_FORMAT_SHORT: return exif_get_short(bytes, order);
    case EXIF_FORMAT_LONG: return exif_get_long(bytes, order);
    case EXIF_FORMAT_RATIONAL: return quotient(exif_get_rational(bytes, order));
    case EXIF_FORMAT_SRATIONAL: return quotient(exif_get_srational(bytes, order));
    default: return NAN;
    }
}

}  // namespace

std::string printableText(std::string_view text) {
    std::string printable(text.substr(0, std::min(text.find('\0'), kLongestTagText)));
    std::erase_if(printable, [](char letter) { return letter < ' ' || letter > '~'; });
    return std::string(trimmed(printable));
}

ExifTags::ExifTags(std::string_view block) {
    const std::string prefixed =
        std::string(block.starts_with(kExifPrefix) ? "" : kExifPrefix).append(block.substr(0, kLongestBlock));
    const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(exif_data_new(), exif_data_unref);
    if (!data) throw std::bad_alloc();
    // Otherwise libexif invents the tags that the standard demands, and drops those of RAW files.
    exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    exif_data_unset_option(data.get(), EXIF_DATA_OPTION_IGNORE_UNKNOWN_TAGS);
    exif_data_load_data(data.get(), reinterpret_cast<const unsigned char*>(prefixed.data()),
                        unsigned(prefixed.size()));
    const bool bigEndian = exif_data_get_byte_order(data.get()) == EXIF_BYTE_ORDER_MOTOROLA;
    for (const auto& [directory, index] : {std::pair{Main, EXIF_IFD_0},
                                           {Exif, EXIF_IFD_EXIF},
                                           {Gps, EXIF_IFD_GPS},
                                           {Interoperability, EXIF_IFD_INTEROPERABILITY}}) {
        for (unsigned i = 0; i < data->ifd[index]->count; ++i) {
            const ExifEntry& entry = *data->ifd[index]->entries[i];
            addStored(directory, entry.tag, entry.format,
                      {reinterpret_cast<const char*>(entry.data), entry.size}, bigEndian);
        }
    }
}

void ExifTags::addNumbers(Directory directory, int tag, std::vector<double> numbers) {
    numbers_.try_emplace({directory, tag}, std::move(numbers));
}

void ExifTags::addText(Directory directory, int tag, std::string_view text) {
    texts_.try_emplace({directory, tag}, printableText(text));
}

void ExifTags::addStored(Directory directory, int tag, int format, std::string_view bytes, bool bigEndian) {
    if (directory == Exif && tag == EXIF_TAG_MAKER_NOTE) makerNote_ = bytes;
    if (format == EXIF_FORMAT_ASCII) return addText(directory, tag, bytes);
    if (format < EXIF_FORMAT_BYTE || format > EXIF_FORMAT_DOUBLE) return;
    const std::size_t width = exif_format_get_size(ExifFormat(format));
    std::vector<double> numbers;
    for (; bytes.size() >= width && numbers.size() < kMostNumbers; bytes.remove_prefix(width))
        numbers.push_back(numberAt(reinterpret_cast<const unsigned char*>(bytes.data()), ExifFormat(format),
                                   bigEndian ? EXIF_BYTE_ORDER_MOTOROLA : EXIF_BYTE_ORDER_INTEL));
    addNumbers(directory, tag, std::move(numbers));
}

std::optional<double> ExifTags::number(Directory directory, int tag, unsigned index) const {
    const auto found = numbers_.find({directory, tag});
    if (found == numbers_.end() || index >= found->second.size() || !std::isfinite(found->second[index]))
        return {};
    return found->second[index];
}

std::string ExifTags::text(Directory directory, int tag) const {
    const auto found = texts_.find({directory, tag});
    return found == texts_.end() ? "" : found->second;
}

}  // namespace maquette
