#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace maquette {

/// What precedes the TIFF structure in a JPEG's EXIF segment.
inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

inline constexpr std::size_t kLongestTagText = 256;
/// Its printable ASCII up to the first zero, trimmed, and at most that long.
[[nodiscard]] std::string printableText(std::string_view text);

/// A photo's tags, whichever library found them. Of two with one number, the first counts.
class ExifTags {
public:
    enum Directory { Main, Exif, Gps, Interoperability };
    /// The degrees, minutes and seconds of an angle. Longer lists are cut.
    static constexpr std::size_t kMostNumbers = 3;

    ExifTags() = default;
    /// Through libexif, from an EXIF block with or without the prefix, or from the start of a TIFF file. What
    /// is damaged, or lies beyond the first 64 kB, counts as absent.
    explicit ExifTags(std::string_view block);

    void addNumbers(Directory directory, int tag, std::vector<double> numbers);
    /// Takes the place of what the tag has.
    void setNumber(Directory directory, int tag, double number) { numbers_[{directory, tag}] = {number}; }
    void addText(Directory directory, int tag, std::string_view text);
    /// A value as the file holds it; `format` is TIFF's number for its type.
    void addStored(Directory directory, int tag, int format, std::string_view bytes, bool bigEndian);

    /// Nothing for a fraction over zero.
    [[nodiscard]] std::optional<double> number(Directory directory, int tag, unsigned index = 0) const;
    /// Its printable ASCII.
    [[nodiscard]] std::string text(Directory directory, int tag) const;
    [[nodiscard]] const std::string& makerNote() const { return makerNote_; }

private:
    using Key = std::pair<Directory, int>;
    std::map<Key, std::vector<double>> numbers_;
    std::map<Key, std::string> texts_;
    std::string makerNote_;
};

}  // namespace maquette
