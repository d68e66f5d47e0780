#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace maquette {

/// Looks up tags in a TIFF structure: an EXIF block, a TIFF file or most RAW files. libexif reads only the
/// first 64 kB, and a file's directories are often at its end. Whatever is damaged counts as absent.
class TiffTags {
public:
    enum Directory { Main, Exif, Gps };

    /// The bytes must outlive it.
    explicit TiffTags(std::string_view bytes);

    [[nodiscard]] bool has(Directory directory, int tag) const { return find(directory, tag).has_value(); }
    /// Nothing for a fraction over zero.
    [[nodiscard]] std::optional<double> number(Directory directory, int tag, unsigned index = 0) const;
    /// Its printable ASCII.
    [[nodiscard]] std::string text(Directory directory, int tag) const;

private:
    struct Entry {
        unsigned type = 0;
        std::size_t count = 0, offset = 0;
    };
    [[nodiscard]] std::optional<Entry> find(Directory directory, int tag) const;
    /// Zero past the end.
    [[nodiscard]] std::uint32_t unsignedAt(std::size_t offset, std::size_t width) const;

    std::string_view bytes_;
    bool bigEndian_;
    std::array<std::size_t, 3> starts_{};
};

}  // namespace maquette
