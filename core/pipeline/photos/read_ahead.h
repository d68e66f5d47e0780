#pragma once

#include <algorithm>
#include <functional>
#include <future>
#include <list>
#include <map>

#include "core/base/parallel.h"

namespace maquette {

/// Loads numbered items on other threads, a few ahead of their use.
template <class T>
class ReadAhead {
public:
    /// Beyond this, more decoded photos only cost memory.
    static constexpr int kUsualLimit = 16;

    /// `order` is roughly the order in which items will be taken. `load` is called on many threads.
    ReadAhead(std::vector<int> order, std::function<T(int item)> load,
              int window = std::min(threadCount(), kUsualLimit))
        : order_(std::move(order)), load_(std::move(load)), window_(window) {
        for (std::size_t place = 0; place < order_.size(); ++place) places_[order_[place]] = place;
    }
    ReadAhead(const ReadAhead&) = delete;

    /// Throws what loading it threw. Of the items that follow, it starts those that are `isWanted`.
    [[nodiscard]] T take(int item, const std::function<bool(int)>& isWanted = {}) {
        start(item);
        const auto known = places_.find(item);
        std::size_t next = known == places_.end() ? order_.size() : known->second + 1;
        const std::size_t end = std::min(order_.size(), next + kReach * window_);
        for (std::size_t ahead = 1; ahead < window_ && next < end; ++next) {
            if (isWanted && !isWanted(order_[next])) continue;
            start(order_[next]);
            ++ahead;
        }
        const auto own = std::ranges::find(started_, item, &Started::item);
        std::future<T> result = std::move(own->result);
        started_.erase(own);
        while (started_.size() > 2 * window_) started_.pop_front();
        return result.get();
    }

private:
    /// How far it looks for wanted items, in windows.
    static constexpr std::size_t kReach = 4;

    struct Started {
        int item = 0;
        std::future<T> result;
    };

    void start(int item) {
        if (std::ranges::count(started_, item, &Started::item) > 0) return;
        const auto policy = threadCount() > 1 ? std::launch::async : std::launch::deferred;
        started_.push_back({item, std::async(policy, [this, item] { return load_(item); })});
    }

    std::vector<int> order_;
    std::map<int, std::size_t> places_;
    std::function<T(int)> load_;
    std::size_t window_;
    std::list<Started> started_;  ///< Last, so that the threads end before what they use.
};

/// 0, 1, 2 and so on.
[[nodiscard]] inline std::vector<int> firstNumbers(std::size_t count) {
    std::vector<int> numbers(count);
    for (std::size_t i = 0; i < count; ++i) numbers[i] = int(i);
    return numbers;
}

}  // namespace maquette
