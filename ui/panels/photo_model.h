#pragma once

#include <QAbstractTableModel>

#include "core/pipeline/photo_table.h"
#include "ui/session/session.h"

namespace maquette {

/// The open project's `PhotoTable`, kept up to date beside the window. Sharpness arrives photo by photo.
class PhotoModel : public QAbstractTableModel {
public:
    enum Column : std::uint8_t {
        kName,
        kFate,
        kSharpness,
        kMatches,
        kPoints,
        kError,
        kLens,
        kReason,
        kColumns
    };
    /// A number to sort and filter by, in the unit that is shown; invalid where there is none.
    static constexpr int kValueRole = Qt::UserRole;

    PhotoModel(Session& session, QObject* parent);
    ~PhotoModel() override;

    [[nodiscard]] const PhotoTable& table() const { return table_; }
    [[nodiscard]] static QString titleOf(Fate fate);

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    /// Null until it is loaded.
    [[nodiscard]] QImage thumbnail(int row) const;

private:
    void load();
    void adopt(std::shared_ptr<const Workspace> workspace, PhotoTable table);
    void rate();
    [[nodiscard]] QVariant valueOf(int row, int column) const;
    [[nodiscard]] QString textOf(int row, int column) const;

    Session& session_;
    std::shared_ptr<const Workspace> workspace_;  ///< That of the table.
    PhotoTable table_;
    std::vector<std::string> files_;  ///< For each row, its key in `crispness_`.
    std::map<std::string, float> crispness_;
    std::vector<std::optional<double>> sharpness_;
    QTimer rater_;
    Worker loader_, reader_;
};

}  // namespace maquette
