// The source points of an ICP iteration.
uniform int coloring;  // As the enum PairColoring.
uniform vec3 fateColors[6];
uniform vec3 scanColors[10];

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in float fate;
layout(location = 2) in float scan;
layout(location = 3) in float residual;
flat out vec3 pointColor;

void main() {
    int reason = int(fate);
    bool isMeasured = reason == 0 || reason == 2;
    if (coloring == 0) pointColor = scanColors[int(scan) % 10];
    if (coloring == 1) pointColor = isMeasured ? rampColor(abs(residual)) : fateColors[1];
    if (coloring == 2) pointColor = fateColors[min(reason, 5)];
    gl_Position = reason == 5 ? vec4(2.0, 2.0, 2.0, 1.0) : clipFromModel * vec4(position, 1.0);
    gl_PointSize = 3.5 * pixelRatio;
}
#endif

#ifdef FRAGMENT
flat in vec3 pointColor;
out vec4 result;

void main() {
    if (length(gl_PointCoord - 0.5) > 0.52) discard;
    result = vec4(pointColor, 1.0);
}
#endif
