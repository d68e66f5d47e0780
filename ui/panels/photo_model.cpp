#include "ui/panels/photo_model.h"

#include "ui/text.h"
#include "ui/theme.h"

namespace maquette {
namespace {

constexpr int kRateAfterMs = 150;  ///< Photos that arrive within it are rated together.

template <class T>
QVariant variantOf(const std::optional<T>& value, double factor = 1) {
    return value ? QVariant(double(*value) * factor) : QVariant();
}

}  // namespace

PhotoModel::PhotoModel(Session& session, QObject* parent)
    : QAbstractTableModel(parent),
      session_(session),
      loader_(1, [&session](const ErrorInfo& error) { session.tell(error); }),
      reader_(1, [](const ErrorInfo&) {}) {
    rater_.setSingleShot(true);
    connect(&rater_, &QTimer::timeout, this, &PhotoModel::rate);
    connect(&session, &Session::workspaceChanged, this, &PhotoModel::load);
    load();
}

PhotoModel::~PhotoModel() {
    loader_.abandon();
    reader_.abandon();
}

void PhotoModel::load() {
    loader_.abandon();
    loader_.start([this, workspace = session_.workspace()]() -> Reply {
        return [this, workspace, table = photoTableOf(*workspace)] { adopt(workspace, table); };
    });
}

void PhotoModel::adopt(std::shared_ptr<const Workspace> workspace, PhotoTable table) {
    // With the same rows, the views keep their selection.
    const bool isSame = std::ranges::equal(table.photos, table_.photos, {}, &PhotoRow::name, &PhotoRow::name);
    if (!isSame) beginResetModel();
    workspace_ = std::move(workspace);
    table_ = std::move(table);
    std::map<std::string, const Input*> inputs;
    for (const Input& input : workspace_->project().inputs) inputs[input.name] = &input;
    files_.clear();
    for (const PhotoRow& row : table_.photos) {
        const Input& input = *inputs.at(row.name);
        const std::string file = files_.emplace_back(input.hash + input.path.string());
        if (!crispness_.try_emplace(file, -1).second || input.kind != "photos") continue;
        reader_.start([this, file, path = input.path]() -> Reply {
            return [this, file, crispness = crispnessOfFile(path)] {
                crispness_[file] = crispness;
                if (!rater_.isActive()) rater_.start(kRateAfterMs);
            };
        });
    }
    sharpness_.resize(files_.size());
    if (!isSame) endResetModel();
    rate();
}

void PhotoModel::rate() {
    std::vector<float> crispness;
    for (const std::string& file : files_) crispness.push_back(crispness_.at(file));
    sharpness_ = sharpnessAmong(crispness);
    if (!files_.empty()) emit dataChanged(index(0, 0), index(int(files_.size()) - 1, kColumns - 1));
}

QString PhotoModel::titleOf(Fate fate) {
    return maquette::titleOf(nameOf(fate));
}

int PhotoModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : int(table_.photos.size());
}

int PhotoModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : kColumns;
}

QVariant PhotoModel::valueOf(int row, int column) const {
    const PhotoRow& photo = table_.photos[row];
    switch (column) {
    case kName: return row;
    case kSharpness: return variantOf(sharpness_[row], 100);
    case kMatches: return variantOf(photo.matches);
    case kPoints: return variantOf(photo.points);
    case kError: return variantOf(photo.errorPx);
    case kLens: return variantOf(photo.lens);
    default: return int(photo.fate);
    }
}

QString PhotoModel::textOf(int row, int column) const {
    const PhotoRow& photo = table_.photos[row];
    const QVariant value = valueOf(row, column);
    if (!value.isValid()) return "–";
    switch (column) {
    case kName: return toQt(photo.name);
    case kFate: return titleOf(photo.fate);
    case kSharpness: return countText(value.toDouble()) + " %";
    case kError: return QString::number(value.toDouble(), 'f', 2) + " px";
    case kLens: return QString::number(value.toInt() + 1);
    case kReason: return toQt(photo.reason);
    default: return countText(value.toDouble());
    }
}

QVariant PhotoModel::data(const QModelIndex& index, int role) const {
    const PhotoRow& photo = table_.photos[index.row()];
    switch (role) {
    case Qt::DisplayRole: return textOf(index.row(), index.column());
    case kValueRole: return valueOf(index.row(), index.column());
    case Qt::ToolTipRole: return plainTip(toQt(photo.name + '\n' + photo.reason).trimmed());
    case Qt::TextAlignmentRole: return headerData(index.column(), Qt::Horizontal, role);
    case Qt::ForegroundRole:
        return photo.fate == Fate::NotUsed    ? theme::kWarning
               : photo.fate == Fate::Disabled ? theme::kMuted
                                              : theme::kText;
    default: return {};
    }
}

QVariant PhotoModel::headerData(int section, Qt::Orientation, int role) const {
    constexpr std::pair<const char*, const char*> kHeads[kColumns] = {
        {"Name", ""},
        {"Fate", ""},
        {"Sharpness", "Fine detail over coarse detail, where the median of the photos is 100 %"},
        {"Matches", "Verified matches with all other photos together"},
        {"Points", "The tie points that it sees"},
        {"Error", "The mean reprojection error of those points in this photo"},
        {"Lens", "Its number on the tab Lenses"},
        {"Why not", ""}};
    const bool isNumber = section >= kSharpness && section <= kLens;
    if (role == Qt::TextAlignmentRole)
        return int(Qt::AlignVCenter | (isNumber ? Qt::AlignRight : Qt::AlignLeft));
    if (role == Qt::ToolTipRole) return kHeads[section].second;
    return role == Qt::DisplayRole ? QVariant(kHeads[section].first) : QVariant();
}

QImage PhotoModel::thumbnail(int row) const {
    const Photo picture = pictureOf(*workspace_, table_.photos[row].name);
    return picture.path.empty() ? QImage() : session_.photos().thumbnail(picture);
}

}  // namespace maquette
