#include "core/io/text_file.h"

#include <utf8cpp/utf8.h>

#include "core/base/error.h"
#include "core/io/file.h"

namespace maquette {

std::string decodeText(std::string bytes, const std::string& subject) try {
    const bool bigEndian = bytes.starts_with("\xFE\xFF");
    if (!bigEndian && !bytes.starts_with("\xFF\xFE")) {
        if (utf8::starts_with_bom(bytes.begin(), bytes.end())) bytes.erase(0, sizeof utf8::bom);
        return bytes;
    }
    std::u16string units;
    for (std::size_t at = 2; at + 1 < bytes.size(); at += 2)
        units += char16_t(std::uint8_t(bytes[at + !bigEndian]) << 8 | std::uint8_t(bytes[at + bigEndian]));
    return utf8::utf16to8(units);
} catch (const utf8::invalid_utf16&) {
    throw Error({.code = "unreadable",
                 .subject = subject,
                 .cause = "its UTF-16 text has half of a character",
                 .remedy = "Copy the file again, or save it as UTF-8."});
}

std::string readText(const std::filesystem::path& path, std::size_t limit) {
    return decodeText(readFile(path, limit), path.string());
}

}  // namespace maquette
