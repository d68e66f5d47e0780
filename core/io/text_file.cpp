#include "core/io/text_file.h"

#include <utf8cpp/utf8.h>

#include <algorithm>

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

std::optional<std::string> withPlainSigns(std::string_view text) {
    constexpr char32_t kFirstWide = 0xFF01, kLastWide = 0xFF5E;
    constexpr std::u32string_view kBlanks = U"\u00A0\u2007\u2009\u202F\u3000",
                                  kDashes = U"\u2010\u2011\u2012\u2013\u2212",
                                  kUnseen = U"\u200B\u200E\u200F\u2060\uFEFF";
    if (std::ranges::all_of(text, [](char byte) { return std::uint8_t(byte) < 0x80; }) ||
        !utf8::is_valid(text.begin(), text.end()))
        return {};
    std::string plain;
    for (const auto* at = text.begin(); at != text.end();) {
        char32_t letter = utf8::unchecked::next(at);
        if (letter >= kFirstWide && letter <= kLastWide) letter -= kFirstWide - '!';
        if (kBlanks.find(letter) < kBlanks.size()) letter = ' ';
        if (kDashes.find(letter) < kDashes.size()) letter = '-';
        if (kUnseen.find(letter) > kUnseen.size()) utf8::unchecked::append(letter, std::back_inserter(plain));
    }
    return plain == text ? std::nullopt : std::optional(std::move(plain));
}

std::string readText(const std::filesystem::path& path, std::size_t limit) {
    return decodeText(readFile(path, limit), path.string());
}

}  // namespace maquette
