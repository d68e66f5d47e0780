#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <span>

#include "core/base/parallel.h"
#include "core/base/shelved_image.h"
#include "core/base/sparse_model.h"
#include "core/pipeline/stage.h"

namespace maquette {

/// Reads placed photos on all threads and undistorts each to `cameraOf(photo)`; see core/stereo/undistort.h.
[[nodiscard]] std::vector<DeviceImage<Rgba8>> loadUndistorted(
    const Workspace& workspace, const SparseModel& model, std::span<const int> photos,
    const std::function<Pinhole(int photo)>& cameraOf);

/// What a stage has made from undistorted photos, kept in the back end's memory while there is room. If there
/// is little, the photos wait on its shelf, so that they need not be decoded again.
template <class T>
class UndistortedPhotos {
public:
    using CameraOf = std::function<Pinhole(int photo)>;
    using Make = std::function<T(int photo, DeviceImage<Rgba8> undistorted)>;

    /// `order` is roughly the order in which photos will be asked for; it guides the reading ahead.
    UndistortedPhotos(const StageContext& context, const SparseModel& model, std::vector<int> order,
                      CameraOf cameraOf, Make make)
        : context_(context),
          model_(model),
          order_(std::move(order)),
          cameraOf_(std::move(cameraOf)),
          make_(std::move(make)),
          budgetBytes_(context.backend().bytesFree() / 4) {}

    [[nodiscard]] std::shared_ptr<const T> get(int photo) {
        if (!entries_.contains(photo)) {
            if (shelf_.contains(photo))
                fetch(photo);
            else
                load(batchFrom(photo));
        }
        Entry& entry = entries_.at(photo);
        entry.lastUse = ++clock_;
        return entry.value;
    }

private:
    /// An upper bound for what stages make of a photo.
    static constexpr std::size_t kBytesPerPixel = 12;
    /// With room for this many, a photo is decoded only once in a pass, and the shelf is not worth its cost.
    static constexpr std::size_t kEnoughPhotos = 64;

    struct Entry {
        std::shared_ptr<const T> value;
        std::size_t lastUse = 0;
    };

    std::size_t capacity(int photo) const {
        const Pinhole camera = cameraOf_(photo);
        return maxOf<std::size_t>(1, budgetBytes_ / (kBytesPerPixel * camera.width * camera.height));
    }

    std::vector<int> batchFrom(int photo) const {
        const std::size_t size = minOf<std::size_t>(threadCount(), ceilDiv<std::size_t>(capacity(photo), 4));
        std::vector<int> batch{photo};
        for (auto next = std::find(order_.begin(), order_.end(), photo);
             next != order_.end() && batch.size() < size; ++next)
            if (*next != photo && !entries_.contains(*next) && !shelf_.contains(*next))
                batch.push_back(*next);
        return batch;
    }

    void makeRoom(std::size_t count, int photo) {
        const auto staler = [](const auto& a, const auto& b) { return a.second.lastUse < b.second.lastUse; };
        while (!entries_.empty() && entries_.size() + count > capacity(photo))
            entries_.erase(std::min_element(entries_.begin(), entries_.end(), staler));
    }

    void keep(int photo, DeviceImage<Rgba8> image) {
        entries_[photo] = {std::make_shared<const T>(make_(photo, std::move(image))), ++clock_};
    }

    void fetch(int photo) {
        makeRoom(1, photo);
        keep(photo, shelf_.at(photo).fetch());
    }

    void load(const std::vector<int>& batch) {
        makeRoom(batch.size(), batch.front());
        std::vector<DeviceImage<Rgba8>> images =
            loadUndistorted(context_.workspace(), model_, batch, cameraOf_);
        for (std::size_t i = 0; i < batch.size(); ++i) {
            if (capacity(batch[i]) < minOf(order_.size(), kEnoughPhotos))
                if (auto copy = ShelvedImage<Rgba8>::of(images[i]))
                    shelf_.emplace(batch[i], std::move(*copy));
            keep(batch[i], std::move(images[i]));
        }
    }

    const StageContext& context_;
    const SparseModel& model_;
    std::vector<int> order_;
    CameraOf cameraOf_;
    Make make_;
    std::size_t budgetBytes_;
    std::map<int, Entry> entries_;
    std::map<int, ShelvedImage<Rgba8>> shelf_;
    std::size_t clock_ = 0;
};

}  // namespace maquette
