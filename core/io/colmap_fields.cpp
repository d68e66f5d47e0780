#include "core/io/colmap_fields.h"

#include <fmt/core.h>

#include <bit>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/text_file.h"

namespace maquette {

static_assert(std::endian::native == std::endian::little, "binary models are copied byte for byte");

std::filesystem::path colmapFile(const std::filesystem::path& folder, const char* stem, ColmapFormat format) {
    return folder / (std::string(stem) + (format == ColmapFormat::Text ? ".txt" : ".bin"));
}

ColmapFields::ColmapFields(const std::filesystem::path& folder, const char* stem, ColmapFormat format)
    : path_(colmapFile(folder, stem, format)),
      format_(format),
      bytes_(isText() ? readText(path_) : readFile(path_)),
      rest_(bytes_) {
    if (!isText()) recordsLeft_ = listLength(1, 1);
    if (isText() && bytes_.find('\n') == std::string::npos) lineEnd_ = '\r';
}

bool ColmapFields::nextRecord() {
    if (!isText()) {
        if (recordsLeft_ == 0 && !rest_.empty()) fail("there is more than the file's count promises");
        return recordsLeft_-- > 0;
    }
    if (!trimmed(line_).empty()) fail("the line has too many fields");
    while (!rest_.empty()) {
        nextLine();
        if (!line_.empty() && line_.front() != '#') return true;
    }
    return false;
}

void ColmapFields::nextLine() {
    if (!isText()) return;
    line_ = trimmed(take(minOf(rest_.find(lineEnd_), rest_.size())));
    take(rest_.empty() ? 0 : 1);
    ++lineNumber_;
}

std::size_t ColmapFields::listLength(std::size_t fieldsEach, std::size_t bytesEach) {
    if (!isText()) {
        const auto length = number<std::uint64_t>();
        if (length > rest_.size() / bytesEach)
            fail(fmt::format("the file is too short for a list of {}", length));
        return length;
    }
    const std::string_view list = line_;
    std::size_t fields = 0;
    for (; !line_.empty(); ++fields) word();
    line_ = list;
    if (fields % fieldsEach != 0) fail("the line's list ends in the middle of an entry");
    return fields / fieldsEach;
}

std::string_view ColmapFields::word() {
    if (line_.empty()) fail("the line has too few fields");
    const std::string_view first = line_.substr(0, line_.find_first_of(" \t"));
    line_ = trimmed(line_.substr(first.size()));
    return first;
}

std::string ColmapFields::name() {
    if (isText()) {
        if (line_.empty()) fail("the image has no name");
        return std::string(std::exchange(line_, {}));
    }
    std::string text(take(rest_.find('\0')));
    take(1);
    return text;
}

std::string_view ColmapFields::take(std::size_t count) {
    if (count > rest_.size()) fail("the file ends in the middle of a record");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
}

std::string ColmapFields::place() const {
    return isText() ? fmt::format("{}, line {}", path_.string(), lineNumber_) : path_.string();
}

void ColmapFields::fail(const std::string& cause) const {
    throw Error({.code = "bad_model",
                 .subject = place(),
                 .cause = cause,
                 .remedy = "Copy or export the model again."});
}

}  // namespace maquette
