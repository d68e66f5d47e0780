#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "core/base/backend.h"
#include "core/base/error.h"
#include "core/base/platform/memory.h"
#include "core/base/portable.h"

namespace maquette::test {

/// The CPU back end, with as little memory as a card that other programs have filled.
class SmallCard final : public Backend {
public:
    std::size_t capacity = 0, capacityAside = 0;
    std::atomic<std::size_t> bytesAside = 0;

    BackendKind kind() const override { return host_->kind(); }
    std::string deviceName() const override { return "crowded"; }
    void* allocate(std::size_t bytes) override {
        if (bytes > bytesFree()) throw Error({.code = "gpu_memory", .fault = Fault::Job});
        return host_->allocate(bytes);
    }
    void* allocateAside(std::size_t bytes) override {
        const std::scoped_lock lock(mutex_);
        if (bytesAside + bytes > capacityAside) return nullptr;
        bytesAside += bytes;
        return *aside_.insert(allocateAligned(bytes)).first;
    }
    void release(void* memory, std::size_t bytes) noexcept override {
        const std::scoped_lock lock(mutex_);
        if (aside_.erase(memory) == 0) return host_->release(memory, bytes);
        bytesAside -= bytes;
        freeAligned(memory);
    }
    std::size_t bytesInUse() const override { return host_->bytesInUse(); }
    std::size_t bytesFree() const override { return capacity - minOf(capacity, bytesInUse()); }
    void upload(void* target, const void* host, std::size_t bytes) override {
        host_->upload(target, host, bytes);
    }
    void download(void* host, const void* source, std::size_t bytes) override {
        host_->download(host, source, bytes);
    }
    void copy(void* target, const void* source, std::size_t bytes) override {
        host_->copy(target, source, bytes);
    }
    void fill(void* target, std::uint8_t byte, std::size_t bytes) override {
        host_->fill(target, byte, bytes);
    }
    void synchronize() override {}
    void exclusiveScan(Span<std::uint32_t> values) override { host_->exclusiveScan(values); }
    void sortByKey(Span<std::uint64_t> keys, Span<std::uint32_t> values, int keyBits) override {
        host_->sortByKey(keys, values, keyBits);
    }
    void launch(const std::type_info&, const void*, int, int) override {}

private:
    std::unique_ptr<Backend> host_ = makeCpuBackend();
    std::mutex mutex_;
    std::set<void*> aside_;
};

}  // namespace maquette::test
