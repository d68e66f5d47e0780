#pragma once

#include <QColor>
#include <QIcon>

/// The window's colours. resources/theme.qss names them as `@text`, `@accent` and so on.
namespace maquette::theme {

inline constexpr QColor kCanvas{0x16, 0x18, 0x1c};
inline constexpr QColor kPanel{0x1f, 0x22, 0x27};
inline constexpr QColor kRaised{0x2a, 0x2e, 0x35};
inline constexpr QColor kLine{0x38, 0x3d, 0x46};
inline constexpr QColor kText{0xdd, 0xe0, 0xe5};
inline constexpr QColor kMuted{0x92, 0x99, 0xa5};
inline constexpr QColor kFaint{0x5c, 0x63, 0x6e};
inline constexpr QColor kAccent{0x5b, 0xa3, 0xf0};
inline constexpr QColor kGood{0x6c, 0xc4, 0x8c};
inline constexpr QColor kWarning{0xe8, 0xb3, 0x5a};
inline constexpr QColor kBad{0xec, 0x73, 0x6c};

inline constexpr QColor kAxisColors[] = {kBad, kGood, kAccent};

/// Styles the whole application.
void apply();

/// A line drawing from resources/icons.txt, sharp at any size.
[[nodiscard]] QIcon icon(const QString& name, QColor color = kText);

[[nodiscard]] inline QColor withAlpha(QColor color, float alpha) {
    color.setAlphaF(alpha);
    return color;
}

/// The text of a file in resources/.
[[nodiscard]] QByteArray resource(const QString& path);

}  // namespace maquette::theme
