#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/image.h"

namespace maquette {

/// Some of the bytes that an archive writes. They last only for the call that gets them.
struct Stretch {
    const char* start = nullptr;
    std::size_t bytes = 0;
    std::size_t elementBytes = 1;
    Backend* backend = nullptr;  ///< Null for the host's memory.
};

/// Turns a result into bytes, or back. One function serves both directions:
///
///     void transfer(Archive& archive, Thing& thing) { archive(thing.count, thing.name, thing.buffer); }
///
/// Numbers, strings, vectors, optionals, buffers and images are built in. Trivially copyable structs are
/// copied whole, unless they have a `transfer`: one with padding needs it, or its checksum would vary.
/// A result is written twice, for its checksum and for its file, and a `transfer` launches no kernel to
/// write.
class Archive {
public:
    using Encode = std::function<void(Archive&)>;
    using Sink = std::function<void(const Stretch&)>;

    /// Hands on what `encode` writes, in order: each long array as it lies, and all between them gathered.
    /// Requires that no queued work writes those arrays.
    static void write(const Encode& encode, const Sink& sink);
    /// All that it writes, in one piece.
    [[nodiscard]] static std::string bytesOf(const Encode& encode);

    /// Where the bytes lie: in ordinary memory, or in that of `Backend::allocateAside`.
    enum class Place { Host, Aside };

    /// For reading; buffers are made on `backend`.
    Archive(std::string_view bytes, Backend& backend, int format = 1, Place place = Place::Host)
        : unread_(bytes), backend_(&backend), format_(format), place_(place) {}

    [[nodiscard]] bool reading() const { return backend_ != nullptr; }
    /// Whether it reads a form from before that format, which lacks what the format added.
    [[nodiscard]] bool readsOlderThan(int format) const { return reading() && format_ < format; }

    template <class... T>
    void operator()(T&... values) {
        (item(values), ...);
    }

private:
    explicit Archive(const Sink& sink) : sink_(&sink) {}

    template <class T>
    static constexpr bool kHasTransfer = requires(Archive& archive, T& value) {
        transfer(archive, value);
    };

    template <class T>
    void item(T& value) {
        if constexpr (kHasTransfer<T>) {
            transfer(*this, value);
        } else {
            static_assert(std::is_trivially_copyable_v<T>, "declare transfer(Archive&, T&)");
            raw(&value, sizeof(T));
        }
    }
    template <class T>
    void item(std::vector<T>& values) {
        const std::size_t count = length(values.size(), kIsPlain<T> ? sizeof(T) : 1);
        if (reading()) values.resize(count);
        if constexpr (kIsPlain<T>)
            array(nullptr, values.data(), count, sizeof(T));
        else
            for (T& value : values) item(value);
    }
    template <class T>
    void item(Buffer<T>& buffer) {
        const std::size_t count = length(buffer.size(), sizeof(T));
        if (reading()) buffer = Buffer<T>(*backend_, count);
        array(buffer.backend(), buffer.span().data, count, sizeof(T));
    }
    template <class T>
    void item(Image<T>& image) {
        (*this)(image.width, image.height, image.pixels);
        expect(image.width >= 0 && image.pixels.size() == std::size_t(image.width) * image.height);
    }
    template <class T>
    void item(DeviceImage<T>& image) {
        (*this)(image.width, image.height, image.pixels);
        expect(image.width >= 0 && image.pixels.size() == std::size_t(image.width) * image.height);
    }
    template <class T>
    void item(std::optional<T>& value) {
        const std::size_t count = length(value ? 1 : 0, 1);
        if (reading() && count > 0) value.emplace();
        if (value) item(*value);
    }
    template <class A, class B>
    void item(std::pair<A, B>& pair) {
        (*this)(pair.first, pair.second);
    }
    void item(std::string& text);

    template <class T>
    static constexpr bool kIsPlain = std::is_trivially_copyable_v<T> && !kHasTransfer<T>;

    /// Writes `count`, or reads a count that the remaining bytes can hold.
    std::size_t length(std::size_t count, std::size_t elementBytes);
    void raw(void* memory, std::size_t bytes);
    /// `backend` is null for the host's memory.
    void array(Backend* backend, void* memory, std::size_t count, std::size_t elementBytes);
    void handOnGathered();
    const char* take(std::size_t bytes);
    static void expect(bool condition);

    const Sink* sink_ = nullptr;
    std::string gathered_;
    std::string_view unread_;
    Backend* backend_ = nullptr;
    int format_ = 1;
    Place place_ = Place::Host;
};

}  // namespace maquette
