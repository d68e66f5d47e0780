#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/project/transfers.h"

namespace maquette {

/// A project's results: immutable, checksummed files, written beside the computation, with the recent ones
/// kept in the back end's memory. Any thread may call it.
class ResultStore {
public:
    enum class Retain {
        Keep,
        Forget,   ///< For a result that another program may replace, or that is not read again.
        Passing,  ///< For one that is soon removed. It is written only if it lingers, memory is short, or on
                  ///< `flush`.
    };
    enum class Check { Header, Contents };

    ResultStore(const std::filesystem::path& projectFolder, Backend& backend);
    /// Waits for the files being written.
    ~ResultStore();

    [[nodiscard]] Backend& backend() const;

    /// Returns at once, unless the writers are far behind and memory depends on them. Throws if an earlier
    /// write failed.
    template <class T>
    void put(const std::string& name, const std::shared_ptr<const T>& value, Retain retain = Retain::Keep) {
        // Writing changes nothing; one function serves both directions, hence the cast.
        putErased(name, value, retain, [value](Archive& archive) { archive(const_cast<T&>(*value)); });
    }

    /// Null if the result is missing or damaged. A name always goes with the same type and format.
    template <class T>
    [[nodiscard]] std::shared_ptr<const T> get(const std::string& name, Retain retain = Retain::Keep,
                                               int format = 1) {
        return std::static_pointer_cast<const T>(getErased(name, retain, format, [](Archive& archive) {
            const auto value = std::make_shared<T>();
            archive(*value);
            return std::shared_ptr<const void>(value);
        }));
    }

    /// Empty if the result is missing or, as far as `check` looks, damaged.
    [[nodiscard]] std::string checksumOf(const std::string& name, Check check = Check::Header);
    /// Of the results on disk.
    [[nodiscard]] std::vector<std::string> namesEndingIn(const std::string& suffix) const;
    void remove(const std::string& name);
    /// Results stay in the back end's memory while a third of it is in use; two thirds, while the handle
    /// lives. Those that are used meanwhile go from there to a `ResultShelf`, until that is emptied.
    [[nodiscard]] std::shared_ptr<const void> keepMore();
    void emptyShelf();
    /// Waits until all is on disk. Throws if a write failed.
    void flush();

private:
    using Decode = std::shared_ptr<const void> (*)(Archive&);
    void putErased(const std::string& name, std::shared_ptr<const void> value, Retain retain,
                   Archive::Encode encode);
    std::shared_ptr<const void> getErased(const std::string& name, Retain retain, int format, Decode decode);

    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace maquette
