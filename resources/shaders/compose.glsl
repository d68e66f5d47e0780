// Lays the solid layers over the background, darkening steps in depth and smoothing them. Points have no
// surface to light, so this is what gives a cloud its relief (eye-dome lighting).
uniform sampler2D colors;
uniform sampler2D depths;
uniform float relief;
uniform float gain;

#ifdef VERTEX
void main() {
    gl_Position = vec4(2.0 * squareCorner() - 1.0, 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
out vec4 result;

// The far plane is so distant that this is proportional to the inverse distance.
vec4 nearness(vec4 depth) {
    return max(1.0 - depth, 1e-7);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), low = max(pixel - 1, 0), high = min(pixel + 1, ivec2(canvasPx) - 1);
    ivec2 left = ivec2(low.x, pixel.y), right = ivec2(high.x, pixel.y);
    ivec2 below = ivec2(pixel.x, low.y), above = ivec2(pixel.x, high.y);
    float depth = texelFetch(depths, pixel, 0).r;
    vec4 sides = vec4(texelFetch(depths, left, 0).r, texelFetch(depths, right, 0).r, texelFetch(depths, below, 0).r,
                      texelFetch(depths, above, 0).r);
    // How much further away than each side, as a share.
    vec4 rise = gain * (nearness(sides) / nearness(vec4(depth)) - 1.0);
    vec4 own = texelFetch(colors, pixel, 0), color = own;
    if (any(greaterThan(abs(rise), vec4(0.035)))) {
        vec4 around = texelFetch(colors, left, 0) + texelFetch(colors, right, 0) + texelFetch(colors, below, 0) +
                      texelFetch(colors, above, 0);
        color = mix(color, 0.25 * around, 0.35);
    }
    if (depth < 1.0) color.rgb *= exp2(-relief * pixelRatio * dot(clamp(rise, 0.0, 0.02), vec4(2.0)));
    // A surface as dark as the background gets a pale outline.
    float darkness = 1.0 - smoothstep(0.15, 0.25, max(own.r, max(own.g, own.b)));
    if (depth < 1.0 && any(equal(sides, vec4(1.0)))) color = mix(color, vec4(0.42, 0.45, 0.5, 1.0), darkness);
    vec3 background = mix(vec3(0.082, 0.090, 0.106), vec3(0.135, 0.148, 0.175), gl_FragCoord.y / canvasPx.y);
    float dither = (fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5) / 255.0;
    result = vec4(color.rgb + (background + dither) * (1.0 - color.a), 1.0);
    gl_FragDepth = depth;
}
#endif
