// Marks on photos, of a size that stays readable at any zoom. Each vertex is one mark: a disc or a ring, a
// line from its centre, and perhaps a disc at the line's end.
uniform int kind;  // 0: keypoint; 1: match; 2: residual.
uniform mat4 clipFromSecond;
uniform int chosen;     // A bit for each fate of a match, or the photo of a residual.
uniform float ringCount;  // Keypoints from this one on are dots.
uniform float share, lineShare;  // Of the matches or residuals that are drawn, and of the matches with a line.
uniform float gain;

#ifdef VERTEX
layout(location = 0) in vec4 place;
layout(location = 1) in vec2 residual;
layout(location = 4) in int tag;
out vec4 endsPx;
out vec3 shape;  // The radius at the start and at the end, and the line's opacity.
out vec4 color;

vec2 toPx(mat4 clipFromPhoto, vec2 pixel) {
    return (0.5 + 0.5 * (clipFromPhoto * vec4(pixel, 0.0, 1.0)).xy) * canvasPx;
}

void main() {
    vec2 from = toPx(clipFromModel, place.xy), to;
    float lot = float(uint(gl_VertexID) * 2654435769u) / 4294967296.0;  // Spread evenly, by the golden ratio.
    if (kind == 0) {
        vec2 reach = toPx(clipFromModel, place.xy + gain * place.z * vec2(cos(place.w), sin(place.w))) - from;
        float radius = max(float(gl_VertexID) < ringCount ? length(reach) : 0.0, 1.1 * pixelRatio);
        to = from + reach;
        shape = vec3(radius, 0.0, radius > 4.0 * pixelRatio ? 1.0 : 0.0);
        color = vec4(rampColor(gain * place.z), paintColor.a);
    } else if (kind == 1) {
        to = toPx(clipFromSecond, place.zw);
        bool hasLine = lot < lineShare;
        float radius = (hasLine ? 2.0 : 1.3) * pixelRatio;
        shape = vec3(radius, radius, hasLine ? 0.7 : 0.0);
        color = ((chosen >> tag) & 1) == 1 && lot < share ? paintColor : vec4(0.0);
    } else {
        to = toPx(clipFromModel, place.xy + gain * residual);
        shape = vec3(0.9 * pixelRatio, 0.0, 0.9);
        color = vec4(rampColor(length(residual)), tag == chosen && lot < share ? 1.0 : 0.0);
    }
    endsPx = vec4(from, to);
}
#endif

#ifdef GEOMETRY
layout(points) in;
layout(triangle_strip, max_vertices = 8) out;
in vec4 endsPx[];
in vec3 shape[];
in vec4 color[];
flat out vec4 markEnds;
flat out vec3 markShape;
flat out vec4 markColor;

void cover(vec2 a, vec2 b, float radius) {
    vec2 along = (a == b ? vec2(1.0, 0.0) : normalize(b - a)) * (radius + 2.5 * pixelRatio);
    for (int i = 0; i < 4; ++i) {
        vec2 corner = (i < 2 ? a - along : b + along) + vec2(-along.y, along.x) * ((i & 1) == 0 ? -1.0 : 1.0);
        markEnds = endsPx[0];
        markShape = shape[0];
        markColor = color[0];
        gl_Position = vec4(2.0 * corner / canvasPx - 1.0, 0.0, 1.0);
        EmitVertex();
    }
    EndPrimitive();
}

void main() {
    if (color[0].a == 0.0) return;
    vec2 a = endsPx[0].xy, b = endsPx[0].zw;
    bool isLong = kind != 0 && shape[0].z > 0.0;
    cover(a, isLong ? b : a, shape[0].x);
    if (!isLong && shape[0].y > 0.0) cover(b, b, shape[0].y);
}
#endif

#ifdef FRAGMENT
flat in vec4 markEnds;
flat in vec3 markShape;
flat in vec4 markColor;
out vec4 result;

void main() {
    vec2 p = gl_FragCoord.xy - markEnds.xy, line = markEnds.zw - markEnds.xy;
    float halfWidth = 0.55 * pixelRatio;
    float toRound = length(p) - markShape.x;
    if (markShape.x > 2.2 * pixelRatio) toRound = abs(toRound) - halfWidth;
    if (markShape.y > 0.0) toRound = min(toRound, length(p - line) - markShape.y);
    float toLine = length(p - line * clamp(dot(p, line) / max(dot(line, line), 1e-6), 0.0, 1.0)) - halfWidth;
    float ink = max(clamp(0.5 - toRound, 0.0, 1.0), markShape.z * clamp(0.5 - toLine, 0.0, 1.0));
    // A dark rim keeps a mark visible on any photo.
    float rim = 0.35 * clamp(0.5 - toRound + pixelRatio, 0.0, 1.0);
    float alpha = ink + rim * (1.0 - ink);
    if (alpha == 0.0) discard;
    result = vec4(markColor.rgb * ink / alpha, alpha * markColor.a);
}
#endif
