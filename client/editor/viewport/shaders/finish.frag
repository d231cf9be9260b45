#version 330 core
in vec2 uv;
uniform sampler2D picture;
uniform sampler2D glow;
uniform float gain;
uniform float bloom;
// These follow Look::ToneMapping.
const int kReinhard = 1, kFilmic = 2;
uniform int tone_mapping;
out vec4 result;

void main() {
  // Upside down, so that it is read back with its top row first.
  vec2 at = vec2(uv.x, 1 - uv.y);
  vec3 c = texture(picture, at).rgb;
  if (bloom > 0) c += bloom * texture(glow, at).rgb;
  c = max(c * gain, 0);
  if (tone_mapping == kReinhard) c = c / (1 + c);
  // An S-curve: a toe for the shadows, and a shoulder that never quite reaches white.
  if (tone_mapping == kFilmic) c = 1 - exp(-1.7 * c * (c + 0.03) / (c + 0.06));
  c = min(c, 1);
  result = vec4(mix(12.92 * c, 1.055 * pow(c, vec3(1 / 2.4)) - 0.055, step(0.0031308, c)), 1);
}
