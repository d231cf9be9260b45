#version 330 core
in vec2 uv;
uniform sampler2D picture;
uniform vec2 stride;
// Only the light above this is kept.
uniform float threshold;
out vec4 result;

void main() {
  vec3 sum = vec3(0);
  float total = 0;
  for (int i = -6; i <= 6; ++i) {
    float weight = exp(-i * i / 16.0);
    sum += weight * clamp(texture(picture, uv + stride * i).rgb - threshold, 0, 16);
    total += weight;
  }
  result = vec4(sum / total, 1);
}
