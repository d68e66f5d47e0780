#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <utility>
#include <vector>

#include "core/base/block_pool.h"
#include "core/base/error.h"
#include "core/base/memory_budget.h"
#include "core/base/parallel.h"

namespace maquette {
namespace {

/// Holds the scale space of one photo.
constexpr std::size_t kMostPooledBytes = std::size_t{384} << 20;
/// Of a copy: far longer than waking a thread takes.
constexpr std::size_t kBytesPerTask = 1 << 20;
constexpr int kDigitBits = 11;
constexpr std::size_t kSortChunk = 1 << 16;

struct SortColumns {
    std::uint64_t* keys;
    std::uint32_t* values;  ///< May be null.
};

/// One stable pass of a radix sort. Returns false, having moved nothing, if all keys share the digit.
bool sortByDigit(SortColumns from, SortColumns to, std::size_t count, int shift, int bits) {
    const auto digitOf = [=](std::size_t i) { return (from.keys[i] >> shift) & ((1U << bits) - 1); };
    std::vector<std::array<std::uint32_t, 1 << kDigitBits>> slots(ceilDiv(count, kSortChunk));
    parallelRanges(count, kSortChunk, [&](std::size_t begin, std::size_t end) {
        auto& histogram = slots[begin / kSortChunk];
        for (std::size_t i = begin; i < end; ++i) ++histogram[digitOf(i)];
    });
    std::uint32_t next = 0;
    for (int digit = 0; digit < 1 << bits; ++digit) {
        const std::uint32_t first = next;
        for (auto& chunk : slots) next += std::exchange(chunk[digit], next);
        if (next - first == count) return false;
    }
    parallelRanges(count, kSortChunk, [&](std::size_t begin, std::size_t end) {
        auto& slot = slots[begin / kSortChunk];
        for (std::size_t i = begin; i < end; ++i) {
            const std::uint32_t target = slot[digitOf(i)]++;
            to.keys[target] = from.keys[i];
            if (from.values != nullptr) to.values[target] = from.values[i];
        }
    });
    return true;
}

class CpuBackend final : public Backend {
public:
    explicit CpuBackend(const MemoryBudget& budget)
        : budget_(budget.hostBytes),
          room_(budget.hostBytesForBuffers()),
          pool_(std::min(kMostPooledBytes, room_ / 8)) {}

    BackendKind kind() const override { return BackendKind::Cpu; }
    std::string deviceName() const override {
        return std::to_string(threadCount()) + (threadCount() == 1 ? " thread" : " threads") +
               (cpuHasAvx2() ? ", AVX2" : "");
    }

    void* allocate(std::size_t bytes) override {
        if (budget_ > 0 && inUse_ + bytes > budget_) refuse(inUse_ + bytes);
        void* memory = pool_.take(bytes);
        inUse_ += bytes;
        return memory;
    }
    void release(void* memory, std::size_t bytes) noexcept override {
        pool_.giveBack(memory, bytes);
        inUse_ -= bytes;
    }
    std::size_t bytesInUse() const override { return inUse_; }
    std::size_t bytesFree() const override { return room_ - std::min(room_, bytesInUse()); }

    void upload(void* target, const void* host, std::size_t bytes) override { copy(target, host, bytes); }
    void download(void* host, const void* source, std::size_t bytes) override { copy(host, source, bytes); }
    void copy(void* target, const void* source, std::size_t bytes) override {
        parallelRanges(bytes, kBytesPerTask, [&](std::size_t begin, std::size_t end) {
            std::memcpy(static_cast<char*>(target) + begin, static_cast<const char*>(source) + begin,
                        end - begin);
        });
    }
    void fill(void* target, std::uint8_t byte, std::size_t bytes) override {
        parallelRanges(bytes, kBytesPerTask, [&](std::size_t begin, std::size_t end) {
            std::memset(static_cast<char*>(target) + begin, byte, end - begin);
        });
    }
    void synchronize() override {}

    void exclusiveScan(Span<std::uint32_t> values) override {
        std::uint32_t sum = 0;
        for (std::size_t i = 0; i < values.size; ++i) sum += std::exchange(values[i], sum);
    }

    void sortByKey(Span<std::uint64_t> keys, Span<std::uint32_t> values, int keyBits) override {
        std::vector<std::uint64_t> spareKeys(keys.size);
        std::vector<std::uint32_t> spareValues(values.size);
        SortColumns from{keys.data, values.empty() ? nullptr : values.data},
            to{spareKeys.data(), values.empty() ? nullptr : spareValues.data()};
        for (int shift = 0; shift < keyBits; shift += kDigitBits)
            if (sortByDigit(from, to, keys.size, shift, std::min(kDigitBits, keyBits - shift)))
                std::swap(from, to);
        if (from.keys == keys.data) return;
        std::copy(spareKeys.begin(), spareKeys.end(), keys.data);
        std::copy(spareValues.begin(), spareValues.end(), values.data);
    }

    void launch(const std::type_info&, const void*, int, int) override {
        require(false, "CPU kernels run inline");
    }

private:
    [[noreturn]] static void refuse(std::size_t needed) {
        throw Error({.code = "memory",
                     .subject = "--memory",
                     .cause = "the work needs at least " +
                              std::to_string(ceilDiv(needed, std::size_t{1} << 20)) + " MB, which is more",
                     .remedy = "Raise it, or lower --quality or mesh.max_cells; finished results are kept.",
                     .fault = Fault::Job});
    }

    std::size_t budget_, room_;
    BlockPool pool_;
    std::atomic<std::size_t> inUse_ = 0;
};

}  // namespace

const char* nameOf(BackendKind kind) {
    return kind == BackendKind::Cuda ? "cuda" : "cpu";
}

std::unique_ptr<Backend> makeCpuBackend() {
    return makeCpuBackend({});
}

std::unique_ptr<Backend> makeCpuBackend(const MemoryBudget& budget) {
    return std::make_unique<CpuBackend>(budget);
}

}  // namespace maquette
