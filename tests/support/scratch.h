#pragma once

#include <QTemporaryDir>
#include <filesystem>

namespace maquette::test {

/// A folder that is removed with the object.
class Scratch {
public:
    [[nodiscard]] std::filesystem::path operator/(const std::filesystem::path& name) const {
        return std::filesystem::canonical(folder_.path().toStdString()) / name;
    }

private:
    QTemporaryDir folder_;
};

}  // namespace maquette::test
