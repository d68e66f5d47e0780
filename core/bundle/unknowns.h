#pragma once

#include "core/bundle/scene.h"

namespace maquette::bundle {

/// A camera's view of an unknown. A camera's "columns" are its free slots, packed to the front.
struct Source {
    int camera = 0;
    short slot = 0;
    short column = 0;
};

/// The shape of a matrix over one camera's columns. Rows are padded for the CPU's vector registers.
struct BlockShape {
    int width = 0;   ///< The most columns that any camera has.
    int stride = 0;  ///< 8, 12 or 16.

    MAQUETTE_HD int size() const { return width * stride; }
    // A camera's sums are a block, then these two rows.
    MAQUETTE_HD int gradientAt() const { return size(); }
    MAQUETTE_HD int diagonalAt() const { return size() + stride; }
    MAQUETTE_HD int sumsSize() const { return size() + 2 * stride; }
};

struct UnknownView {
    Span<const int> ofSlot;          ///< For each camera's slots in turn; -1 where it is fixed.
    Span<const short> columnOfSlot;  ///< Likewise.
    Span<const int> sourceStart;     ///< With one more entry than there are unknowns.
    Span<const Source> sources;
    int firstShared = 0;  ///< Each unknown before it has one source, of its own index.
    BlockShape shape;

    MAQUETTE_HD int count() const { return sourceStart.count() - 1; }
    MAQUETTE_HD int sharedCount() const { return count() - firstShared; }
    MAQUETTE_HD SlotValues<double> spread(Span<const double> values, int camera) const {
        SlotValues<double> result;
        MAQUETTE_UNROLL
        for (int slot = 0; slot < kSlots; ++slot)
            if (const int unknown = ofSlot[camera * kSlots + slot]; unknown >= 0)
                result[slot] = values[unknown];
        return result;
    }
};

/// For each unknown, `width` sums of `term(index of a source, which sum)` over its sources. A shared lens may
/// have thousands of those, so its sums are made beforehand, by running this as a kernel over `ofShared`.
template <class Term>
struct SourceSums {
    UnknownView unknowns;
    Term term;
    int width;
    Span<double> ofShared;

    MAQUETTE_HD double of(int unknown, int which) const {
        return unknown < unknowns.firstShared
                   ? term(unknown, which)
                   : ofShared[std::size_t(unknown - unknowns.firstShared) * width + which];
    }

    /// One of `parts` equal parts of an entry of `ofShared`.
    MAQUETTE_HD double partOf(int entry, int part, int parts) const {
        const int unknown = unknowns.firstShared + entry / width, end = unknowns.sourceStart[unknown + 1];
        double sum = 0;
        for (int i = unknowns.sourceStart[unknown] + part; i < end; i += parts) sum += term(i, entry % width);
        return sum;
    }

    void operator()(int entry) const { ofShared[entry] = partOf(entry, 0, 1); }
};

/// The unknowns of the reduced system: camera by camera its pose and any lens that is its alone, then the
/// shared lenses.
struct Unknowns {
    std::vector<int> ofSlot;
    std::vector<short> columnOfSlot;
    std::vector<int> sourceStart{0};
    std::vector<Source> sources;
    std::vector<int> groupStart{0};  ///< A group is one camera's unknowns, or one shared lens's.
    int firstShared = 0;
    BlockShape shape;

    [[nodiscard]] int count() const { return int(sourceStart.size()) - 1; }
    [[nodiscard]] int sharedCount() const { return count() - firstShared; }
};

/// `order` lists every camera once.
[[nodiscard]] Unknowns numberUnknowns(const BundleProblem& problem, const Scene& scene,
                                      const std::vector<int>& order);

class DeviceUnknowns {
public:
    DeviceUnknowns(Backend& backend, const Unknowns& host)
        : ofSlot_(backend, host.ofSlot),
          columnOfSlot_(backend, host.columnOfSlot),
          sourceStart_(backend, host.sourceStart),
          sources_(backend, host.sources),
          firstShared_(host.firstShared),
          shape_(host.shape) {}

    [[nodiscard]] UnknownView view() const {
        return {ofSlot_, columnOfSlot_, sourceStart_, sources_, firstShared_, shape_};
    }

private:
    Buffer<int> ofSlot_;
    Buffer<short> columnOfSlot_;
    Buffer<int> sourceStart_;
    Buffer<Source> sources_;
    int firstShared_;
    BlockShape shape_;
};

}  // namespace maquette::bundle
