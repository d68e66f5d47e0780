#pragma once

#include <charconv>
#include <cstring>

#include "core/io/colmap.h"

namespace maquette {

[[nodiscard]] std::filesystem::path colmapFile(const std::filesystem::path& folder, const char* stem,
                                               ColmapFormat format);

/// Reads the fields of one of a model's files. The binary and the text form list them in the same order.
class ColmapFields {
public:
    ColmapFields(const std::filesystem::path& folder, const char* stem, ColmapFormat format);

    [[nodiscard]] bool isText() const { return format_ == ColmapFormat::Text; }
    /// False once the file has no more records.
    bool nextRecord();
    /// In text, moves on to the record's second line, which may be empty.
    void nextLine();
    /// The length of the list that follows, which in text fills the rest of the line.
    std::size_t listLength(std::size_t fieldsEach, std::size_t bytesEach);
    std::string_view word();
    /// Up to a zero byte, or to the end of the line.
    std::string name();

    /// Floating-point numbers must be finite.
    template <class T>
    T number() {
        const T value = anyNumber<T>();
        if (!std::isfinite(value)) fail("a number is not finite");
        return value;
    }
    template <class T>
    T anyNumber() {
        T value{};
        if (!isText()) {
            std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
            return value;
        }
        const std::string_view text = word();
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error != std::errc() || end != text.data() + text.size())
            fail("a field is not a number in its range");
        return value;
    }
    Vec3d vector() { return {number<double>(), number<double>(), number<double>()}; }

    [[noreturn]] void fail(const std::string& cause) const;
    [[nodiscard]] std::string place() const;

private:
    std::string_view take(std::size_t count);

    std::filesystem::path path_;
    ColmapFormat format_;
    std::string bytes_;
    std::string_view rest_;
    std::string_view line_;
    int lineNumber_ = 0;
    std::uint64_t recordsLeft_ = 0;
    char lineEnd_ = '\n';
};

}  // namespace maquette
