// The model's frame has the grid at z = 0 with lines at whole numbers; it fades out towards `radius`.
uniform vec2 centre;
uniform float radius;

#ifdef VERTEX
out vec2 cell;

void main() {
    cell = centre + (2.0 * squareCorner() - 1.0) * radius;
    gl_Position = clipFromModel * vec4(cell, 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
in vec2 cell;
out vec4 result;

float lineCover(vec2 at) {
    vec2 perPixel = fwidth(at) * pixelRatio;
    vec2 cover = (1.0 - min(abs(fract(at + 0.5) - 0.5) / perPixel, 1.0)) * (1.0 - smoothstep(0.08, 0.4, perPixel));
    return max(cover.x, cover.y);
}

void main() {
    float fade = 1.0 - smoothstep(0.3, 1.0, distance(cell, centre) / radius);
    result = vec4(0.62, 0.68, 0.78, fade * max(0.11 * lineCover(cell), 0.2 * lineCover(cell / 5.0)));
}
#endif
