#include "core/project/edit_fields.h"

#include "core/base/error.h"

namespace maquette {

void EditFields::text(const char* key, std::string& value) {
    if (saved_ == nullptr) {
        edit_.values[key] = value;
        return;
    }
    expect(saved_->values.contains(key));
    value = saved_->values.at(key);
}

void EditFields::matrix(Mat3d& left, Vec3d& lastColumn) {
    for (int row = 0; row < 3; ++row) (*this)(left.rows[row], lastColumn[row]);
}

void EditFields::item(double& number) {
    if (saved_ == nullptr) return edit_.numbers.push_back(number);
    expect(hasMore());
    number = saved_->numbers[numbersRead_++];
}

void EditFields::item(std::string& inputName) {
    if (saved_ == nullptr) return edit_.photos.push_back(inputName);
    expect(namesRead_ < saved_->photos.size());
    inputName = saved_->photos[namesRead_++];
}

void EditFields::item(Anchoring& anchoring) {
    if (saved_ == nullptr)
        edit_.anchoring = anchoring;
    else
        anchoring = saved_->anchoring;
}

void EditFields::expect(bool condition) const {
    if (condition) return;
    throw Error({.code = "damaged_project",
                 .subject = "The " + saved_->kind + " edit",
                 .cause = "it is not complete",
                 .remedy = "Undo it, or restore project.json from a backup."});
}

}  // namespace maquette
