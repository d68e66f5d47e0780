// Lays the solid layers over the background, darkening steps in depth and smoothing them. Points have no
// surface to light, so this is what gives a cloud its relief (eye-dome lighting).
uniform sampler2D colors;
uniform sampler2D depths;
uniform float relief;

#ifdef VERTEX
void main() {
    gl_Position = vec4(2.0 * squareCorner() - 1.0, 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
out vec4 result;

ivec2 inside(ivec2 pixel) {
    return clamp(pixel, ivec2(0), ivec2(canvasPx) - 1);
}

// The far plane is so distant that 1 - depth is proportional to the inverse distance.
float logDistance(float depth) {
    return -log2(max(1.0 - depth, 1e-7));
}

void main() {
    const ivec2 kSides[4] = ivec2[](ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1));
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(depths, pixel, 0).r, here = logDistance(depth), behind = 0.0, largestStep = 0.0;
    vec4 color = texelFetch(colors, pixel, 0), around = vec4(0.0);
    for (int i = 0; i < 4; ++i) {
        float rise = here - logDistance(texelFetch(depths, inside(pixel + kSides[i]), 0).r);
        behind += clamp(rise, 0.0, 0.03);
        largestStep = max(largestStep, abs(rise));
        around += 0.25 * texelFetch(colors, inside(pixel + kSides[i]), 0);
    }
    if (largestStep > 0.05) color = mix(color, around, 0.35);
    if (depth < 1.0) color.rgb *= exp(-relief * pixelRatio * behind);
    vec3 background = mix(vec3(0.082, 0.090, 0.106), vec3(0.135, 0.148, 0.175), gl_FragCoord.y / canvasPx.y);
    float dither = (fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5) / 255.0;
    result = vec4(color.rgb + (background + dither) * (1.0 - color.a), 1.0);
    gl_FragDepth = depth;
}
#endif
