#pragma once

#include <cstring>
#include <utility>

#include "core/base/launch.h"
#include "core/base/wide_cpu.h"

// Moves eight elements between memory and lanes, and runs kernels on eight at a time; see wide.h.
namespace maquette {
namespace wide {

/// Eight elements, with each of their 32-bit words in lanes of its own. A struct that is a template over its
/// numbers stays that struct, and any other element of up to 32 bits becomes its bits.
template <class T>
struct Widened {
    static_assert(sizeof(T) <= sizeof(unsigned));
    using Type = Wide<std::conditional_t<std::is_same_v<T, float> || std::is_same_v<T, int>, T, unsigned>>;
};
template <template <class> class Struct, class Number>
struct Widened<Struct<Number>> {
    using Type = Struct<Wide<Number>>;
};
template <class T>
using Eight = typename Widened<std::remove_const_t<T>>::Type;

using Word [[gnu::may_alias]] = unsigned;
using Single [[gnu::may_alias]] = float;
using Pair [[gnu::aligned(4), gnu::may_alias]] = double;
using Quad [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = float;
using Words [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = float;

template <class T>
inline constexpr int kWordsOf = sizeof(Eight<T>) / sizeof(Words);

/// Transposes the two halves of four registers, each as 4×4 words.
MAQUETTE_AVX2 inline void transpose(FloatRegister (&rows)[4]) {
    FloatRegister pairs[4];
#pragma GCC unroll 2
    for (int i = 0; i < 4; i += 2) {
        pairs[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i) {
        rows[2 * i] = __builtin_shufflevector(pairs[i], pairs[i + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        rows[2 * i + 1] = __builtin_shufflevector(pairs[i], pairs[i + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
}

/// `Count` words, of up to four, in the low ones of a register. It reads no others.
template <int Count>
MAQUETTE_AVX2 Quad loadWords(const Word* words) {
    if constexpr (Count == 4) return *reinterpret_cast<const Quad*>(words);
    using Pairs [[gnu::vector_size(16)]] = double;
    Quad quad = Quad(Pairs{*reinterpret_cast<const Pair*>(words), 0});
    if constexpr (Count == 3) quad[2] = *reinterpret_cast<const Single*>(words + 2);
    return quad;
}

/// Fills `Count` registers from as many words at each of eight places.
template <int Count>
MAQUETTE_AVX2 void gatherWords(const Word* const (&places)[kWideLanes], int first, Words* target) {
    if constexpr (Count == 1) {
        target[first] = Words(WideBits::of([&](int lane) { return places[lane][first]; }).lanes);
    } else {
        constexpr int kNow = minOf(Count, 4);
        FloatRegister rows[4];
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
            const Quad low = loadWords<kNow>(places[i] + first),
                       high = loadWords<kNow>(places[i + 4] + first);
#if defined(__x86_64__)
            rows[i] = _mm256_set_m128(high, low);
#else
            rows[i] = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
#endif
        }
        transpose(rows);
#pragma GCC unroll 4
        for (int i = 0; i < kNow; ++i) target[first + i] = rows[i];
        if constexpr (Count > kNow) gatherWords<Count - kNow>(places, first + kNow, target);
    }
}

/// The elements at `placeOf(lane)`. Plain loads beat gather instructions on AMD's processors, and on Intel's
/// with current microcode.
template <class PlaceOf>
auto gather(const PlaceOf& placeOf) {
    using T = std::remove_cvref_t<decltype(*placeOf(0))>;
    if constexpr (sizeof(T) < sizeof(Word)) {
        return WideBits::of([&](int lane) { return unsigned(*placeOf(lane)); });
    } else {
        static_assert(kWideLanes * sizeof(T) == sizeof(Eight<T>), "each word has its lanes");
        const auto at = [&](int lane) { return reinterpret_cast<const Word*>(placeOf(lane)); };
        Eight<T> result;
        gatherWords<kWordsOf<T>>({at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)}, 0,
                                 reinterpret_cast<Words*>(&result));
        return result;
    }
}

/// Lanes that are read one by one. That is cheaper from memory than by the extractions that compilers prefer.
struct Spilled {
    alignas(32) int values[kWideLanes];

    MAQUETTE_AVX2 explicit Spilled(const WideInt& numbers) {
        *reinterpret_cast<Words*>(values) = Words(numbers.lanes);
        asm("" : "+m"(values));
    }
    int operator[](int lane) const { return values[lane]; }
};

/// The elements at `first[Step * lane]`. It may read those between them.
template <int Step, class T>
MAQUETTE_AVX2 Eight<T> load(const T* first) {
    static_assert(Step == 1 || Step == 2);
    if constexpr (sizeof(T) == sizeof(Word)) {
        using Vector = typename Eight<T>::Vector;
        const Words low = *reinterpret_cast<const Words*>(first);
        if constexpr (Step == 1) return Eight<T>(Vector(low));
        const Words high = *reinterpret_cast<const Words*>(first + kWideLanes - 1);
        return Eight<T>(Vector(__builtin_shufflevector(low, high, 0, 2, 4, 6, 9, 11, 13, 15)));
    } else if constexpr (Step == 1 && sizeof(T) < sizeof(Word)) {
        typename Register<T>::Type narrow;
        std::memcpy(&narrow, first, sizeof narrow);
#if defined(__x86_64__)
        if constexpr (sizeof(T) == 2)
            return WideBits(WideBits::Vector(_mm256_cvtepu16_epi32(__m128i(narrow))));
#endif
        return WideBits(__builtin_convertvector(narrow, WideBits::Vector));
    } else {
        return gather([first](int lane) { return first + Step * lane; });
    }
}

/// One lane as an element.
template <class T>
T laneOf(const Eight<T>& values, int lane) {
    Word words[ceilDiv(sizeof(T), sizeof(Word))] = {};
#pragma GCC unroll 16
    for (int word = 0; word < kWordsOf<T>; ++word)
        words[word] = reinterpret_cast<const Word*>(&values)[word * kWideLanes + lane];
    T element;
    std::memcpy(static_cast<void*>(&element), words, sizeof element);
    return element;
}

template <int Step, class T>
MAQUETTE_AVX2 void store(T* first, const Eight<T>& values, const WideMask& mask) {
    if constexpr (Step == 1 && sizeof(T) == sizeof(Word)) {
        if (allLanes(mask)) {
            *reinterpret_cast<Words*>(first) = Words(values.lanes);
            return;
        }
    }
    if constexpr (Step == 1 && sizeof(T) == sizeof(Quad)) {
        if (allLanes(mask)) {
            const Words* const words = reinterpret_cast<const Words*>(&values);
            FloatRegister rows[] = {words[0], words[1], words[2], words[3]};
            transpose(rows);
#pragma GCC unroll 4
            for (int i = 0; i < 4; ++i) {
                reinterpret_cast<Quad*>(first)[i] = __builtin_shufflevector(rows[i], rows[i], 0, 1, 2, 3);
                reinterpret_cast<Quad*>(first)[i + 4] = __builtin_shufflevector(rows[i], rows[i], 4, 5, 6, 7);
            }
            return;
        }
    }
    forEachLane(mask, [&](int lane) { first[Step * lane] = laneOf<T>(values, lane); });
}

/// Word by word, for a struct of lanes.
template <class T>
MAQUETTE_AVX2 void blend(const WideMask& mask, T& target, const T& value) {
    Words* const words = reinterpret_cast<Words*>(&target);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < sizeof(T) / sizeof(Words); ++i)
        words[i] = mask.lanes < 0 ? reinterpret_cast<const Words*>(&value)[i] : words[i];
}

}  // namespace wide

template <template <class...> class Struct, class... Numbers>
void setWhere(const WideMask& mask, Struct<Wide<Numbers>...>& target,
              const std::type_identity_t<Struct<Wide<Numbers>...>>& value) {
    wide::blend(mask, target, value);
}

template <class T>
wide::Eight<T> elementAt(T* elements, const WideInt& index) {
    const wide::Spilled at(index);
    return wide::gather([&](int lane) { return elements + at[lane]; });
}
template <class T>
Vec2<Wide<T>> twoElementsAt(const T* elements, const WideInt& index) {
    const wide::Spilled at(index);
    return wide::gather([&](int lane) { return reinterpret_cast<const Vec2<T>*>(elements + at[lane]); });
}
template <class T, class Field>
wide::Eight<Field> fieldAt(const T* elements, const WideInt& index, Field T::*field) {
    const wide::Spilled at(index);
    return wide::gather([&](int lane) { return &(elements[at[lane]].*field); });
}
template <class T>
wide::Eight<T> nearestPixel(const ImageView<T>& image, const WideInt& x, const WideInt& y) {
    return elementAt(image.data, clampTo(y, 0, image.height - 1) * int(image.rowPitch) +
                                     clampTo(x, 0, image.width - 1) * image.pixelStep);
}
template <class T>
wide::Eight<T> pixelAt(const ImageView<T>& image, const WideInt& x, const WideInt& y) {
    return nearestPixel(image, x, y);
}

inline WideFloat sampleBilinear(const ImageView<const float>& image, const WideFloat& x, const WideFloat& y) {
    const WideFloat u = clampTo(x - 0.5f, 0, float(image.width - 1)),
                    v = clampTo(y - 0.5f, 0, float(image.height - 1));
    const WideInt column(u), row(v);
    const WideFloat s = u - WideFloat(column), t = v - WideFloat(row);
    const auto along = [&](const WideInt& line) {
        return nearestPixel(image, column, line) * (1 - s) + nearestPixel(image, column + 1, line) * s;
    };
    return along(row) * (1 - t) + along(row + 1) * t;
}

/// Lenses that are wide or that roll take one lane at a time.
inline Vec2<WideFloat> pixelFor(const Lensf& lens, const Vec3<WideFloat>& point) {
    if (lens.isWide() || lens.rolls) {
        Vec2f pixels[kWideLanes];
        for (int lane = 0; lane < kWideLanes; ++lane)
            pixels[lane] = lens.project(wide::laneOf<Vec3f>(point, lane));
        return wide::load<1>(pixels);
    }
    const Vec2<WideFloat> bent =
        lens.as<WideFloat>().distort(Vec2<WideFloat>{point.x, point.y} * (1 / point.z));
    return {lens.fx * bent.x + lens.cx, lens.fy * bent.y + lens.cy};
}
inline WideMask isFacing(const Lensf& lens, const Vec3<WideFloat>& point) {
    if (!lens.isWide()) return point.z > 0;
    return WideInt::of([&](int lane) { return int(lens.faces(wide::laneOf<Vec3f>(point, lane))); }) != 0;
}

/// `OneElement` for eight in a row.
struct EightElements {
    using Real = WideFloat;
    int first;

    [[nodiscard]] WideInt index() const { return first + laneNumbers(); }
    template <class T>
    wide::Eight<T> read(const T* elements) const {
        return wide::load<1>(elements + first);
    }
    template <class T>
    void write(T* elements, const wide::Eight<T>& values) const {
        wide::store<1>(elements + first, values, true);
    }
    template <class Function>
    auto collect(const Function& valueOf) const {
        decltype(valueOf(0)) values[kWideLanes];
        for (int lane = 0; lane < kWideLanes; ++lane) values[lane] = valueOf(first + lane);
        return wide::load<1>(values);
    }
};

/// `OnePixel` for eight of a row, `Step` apart. Those past the row's end read `T{}`, and write nothing.
template <int Step = 1>
struct EightPixels {
    using Real = WideFloat;
    int x, y;

    [[nodiscard]] WideInt column() const { return x + Step * laneNumbers(); }
    template <class T>
    [[nodiscard]] WideMask isIn(const ImageView<T>& image, int dx = 0, int dy = 0) const {
        return WideBits(column() + dx) < (y + dy >= 0 && y + dy < image.height ? unsigned(image.width) : 0);
    }
    template <class T>
    [[nodiscard]] bool hasRoom(const ImageView<T>& image, int reach) const {
        return image.pixelStep == 1 && image.contains(x - reach, y - reach) &&
               image.contains(x + kSpan + reach, y + reach);
    }
    template <class T>
    wide::Eight<T> read(const ImageView<T>& image) const {
        return readBeside(image, 0, 0);
    }
    template <class T>
    wide::Eight<T> readNear(const ImageView<T>& image, int dx, int dy) const {
        return wide::load<Step>(image.data + (y + dy) * image.rowPitch + x + dx);
    }
    template <class T>
    wide::Eight<T> readBeside(const ImageView<T>& image, int dx, int dy) const {
        if (EightPixels{x + dx, y + dy}.hasRoom(image, 0)) return readNear(image, dx, dy);
        std::remove_const_t<T> copies[kWideLanes];
        copyAtTheEdge(image, x + dx, y + dy, copies);
        return wide::load<1>(copies);
    }
    template <class T>
    void write(const ImageView<T>& image, const wide::Eight<T>& values, const WideMask& mask = true) const {
        if (hasRoom(image, 0)) return wide::store<Step>(&image(x, y), values, mask);
        forEachLane(mask && isIn(image),
                    [&](int lane) { image(x + Step * lane, y) = wide::laneOf<T>(values, lane); });
    }
    template <class T, class Visit>
    void handOut(const WideMask& mask, const wide::Eight<T>& values, const Visit& visit) const {
        forEachLane(mask, [&](int lane) { visit(x + Step * lane, wide::laneOf<T>(values, lane)); });
    }

private:
    static constexpr int kSpan = Step * (kWideLanes - 1);

    template <class T>
    [[gnu::noinline]] static void copyAtTheEdge(ImageView<T> image, int left, int row,
                                                std::remove_const_t<T>* copies) {
        for (int lane = 0; lane < kWideLanes; ++lane)
            copies[lane] = OnePixel{left + Step * lane, row}.readBeside(image, 0, 0);
    }
};

/// As `forEach`, but with AVX2 it calls `body.run(EightElements)` as far as there are eight.
template <class Body>
void forEachWide(Backend& backend, int count, const Body& body) {
    if (count <= 0) return;
    detail::dispatch(backend, body, count, 1, [&] {
        const int grain = kWideLanes * clampTo(count / (64 * kWideLanes), 1, 512);
        parallelRanges(count, grain, [&](std::size_t begin, std::size_t end) {
            const int rest = int(cpuHasAvx2() ? end - (end - begin) % kWideLanes : begin);
            if (rest > int(begin)) {
                detail::callWithAvx2([&] {
                    const Body local = body;  // A copy cannot alias what the kernel writes.
                    for (int i = int(begin); i < rest; i += kWideLanes) local.run(EightElements{i});
                });
            }
            for (int i = rest; i < int(end); ++i) body(i);
        });
    });
}

/// As `forEachPixel`, but with AVX2 it calls `body.run(EightPixels)`.
template <class Body>
void forEachPixelWide(Backend& backend, int width, int height, const Body& body) {
    if (width <= 0 || height <= 0) return;
    detail::dispatch(backend, body, width, height, [&] {
        parallelRanges(height, 4, [&](std::size_t begin, std::size_t end) {
            const auto visitRows = [&](int step, const auto& visit) {
                const Body local = body;
                for (int y = int(begin), columns = width; y < int(end); ++y)
                    for (int x = 0; x < columns; x += step) visit(local, x, y);
            };
            if (!cpuHasAvx2()) return visitRows(1, [](const Body& local, int x, int y) { local(x, y); });
            detail::callWithAvx2([&] {
                visitRows(kWideLanes, [](const Body& local, int x, int y) {
                    local.run(EightPixels<>{x, y});
                });
            });
        });
    });
}

}  // namespace maquette
