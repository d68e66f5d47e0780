#pragma once

#include <QWidget>

namespace maquette {

/// A small dark panel with a title, a note beside it and a drawing below: what plots and pickers share.
class Chart : public QWidget {
public:
    /// The title is also its name, for screen readers and tests.
    explicit Chart(const QString& title);

    /// Where the drawing goes.
    [[nodiscard]] QRectF field() const;
    [[nodiscard]] const QString& note() const { return note_; }

protected:
    void setNote(const QString& note);
    /// The painter has a small font and smooths edges.
    virtual void paintField(QPainter& painter) = 0;
    void paintEvent(QPaintEvent* event) override;

private:
    QString note_;
};

}  // namespace maquette
