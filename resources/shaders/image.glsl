uniform sampler2D pixels;
uniform int content;  // As the enum ImageContent.
uniform vec4 area;
uniform float opacity;
uniform bool hidesZero;

#ifdef VERTEX
out vec2 uv;

void main() {
    uv = squareCorner();
    gl_Position = clipFromModel * vec4(area.xy + uv * area.zw, 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
in vec2 uv;
out vec4 result;

void main() {
    vec4 texel = texture(pixels, uv);
    if (content == 0) {
        result = vec4(mix(texel.rgb * vec3(0.45, 0.2, 0.2) + vec3(0.2, 0.0, 0.0), texel.rgb, texel.a), opacity);
    } else if (content == 1) {
        float value = texel.r;
        if (isnan(value) || (hidesZero && value <= 0.0)) discard;
        result = vec4(rampColor(value), opacity);
    } else if (content == 3) {
        result = vec4(0.75, 0.15, 0.15, 0.6 * (1.0 - texel.r));
    } else {
        if (texel.xyz == vec3(0.0)) discard;
        result = vec4(0.5 + 0.5 * normalize(texel.xyz) * vec3(1.0, -1.0, -1.0), opacity);
    }
}
#endif
