// Generated from the files of this folder by .ci/embed_shaders.py: do not edit.
#pragma once
#include <graft/support/version.hpp>

#include <span>
#include <string_view>

// clang-format off
namespace graft::inline v0::vulkan::detail::shaders {

struct file {
  std::string_view name;
  /// The macros and functions that a kernel must define for it.
  std::span<const std::string_view> parameters;
  std::string_view text;
};

inline constexpr std::string_view argmax_parameters[]{"SCALAR", "precedes", "read_x", "write_y"};
inline constexpr file argmax{"argmax.glsl", argmax_parameters, R"glsl(
// The position of the best element of each row.

#undef EXCHANGED
#define EXCHANGED(mine, lanes) Candidate(subgroupShuffleXor(mine.x, lanes), subgroupShuffleXor(mine.i, lanes))

Candidate better(Candidate a, Candidate b) {
  if (precedes(b.x, b.i, a.x, a.i)) return b;
  return a;
}

void run(int id) {
  Candidate best = Candidate(read_x(LINE_OF(id), 0), 0);
  FOR_MY_PART(i, best = better(best, Candidate(read_x(LINE_OF(id), i), i)))
  MERGE_LANES(best, better)
  if (LANE == 0 && !IS_REPEAT(id)) write_y(LINE_OF(id), to_long(best.i));
}
)glsl"};

inline constexpr std::string_view attention_parameters[]{"SCALAR", "VEC4", "read_q", "read_k", "read_v", "SCALE", "IS_CAUSAL", "HEADS", "SHARING", "QUERIES", "KEYS", "KEY_VEC4S", "VALUE_VEC4S", "LANES", "SHUFFLES", "TEAMS", "TILE_ROWS", "ROW_TILES", "TILE_KEYS", "SPLITS", "IS_SPLIT", "ROUNDS", "MASK", "LOWEST"};
inline constexpr file attention{"attention.glsl", attention_parameters, R"glsl(
// Attention, with the softmax kept up to date block by block, so that no scores are stored.

// For the scores, each lane takes keys of its own. For the sums, each takes a part of the head.
#define LANE (int(gl_LocalInvocationID.x) % LANES)
#define BLOCK (LANES * TILE_KEYS)
#define OWN_VEC4S ((VALUE_VEC4S + LANES - 1) / LANES)
#define EACH_SCORE UNROLL(m, TILE_ROWS) UNROLL(n, TILE_KEYS)
#define END_OF(m) (IS_CAUSAL == 1 ? min(query[m] + 1, KEYS) : KEYS)
#define USES_BARRIERS (LANES > 1 && SHUFFLES == 0)

int head, query_head[TILE_ROWS], query[TILE_ROWS];
SCALAR score[TILE_ROWS][TILE_KEYS], top[TILE_ROWS], total[TILE_ROWS];
VEC4 sum[TILE_ROWS][OWN_VEC4S];

SCALAR add(SCALAR a, SCALAR b) { return a + b; }

#if USES_BARRIERS
shared SCALAR of_rows[TILE_ROWS][WORKGROUP], weights[TILE_ROWS][TILE_KEYS][WORKGROUP];
#define FIRST_LANE (int(gl_LocalInvocationID.x) - LANE)
#define MERGE_TEAM(mine, merge)                                                               \
  UNROLL(m, TILE_ROWS) of_rows[m][gl_LocalInvocationID.x] = mine[m];                          \
  barrier();                                                                                  \
  UNROLL(m, TILE_ROWS) mine[m] = of_rows[m][FIRST_LANE];                                      \
  [[dont_unroll]] for (int lane = 1; lane < LANES; ++lane)                                    \
    UNROLL(m, TILE_ROWS) mine[m] = merge(mine[m], of_rows[m][FIRST_LANE + lane]);
#define SHARE_WEIGHTS                                                                         \
  EACH_SCORE weights[m][n][gl_LocalInvocationID.x] = score[m][n];                             \
  barrier();
#define WEIGHT(m, n, lane) weights[m][n][FIRST_LANE + lane]
#elif SHUFFLES
#define MERGE_TEAM(mine, merge)                                                               \
  UNROLL(level, findMSB(LANES)) UNROLL(m, TILE_ROWS)                                          \
    mine[m] = merge(mine[m], subgroupShuffleXor(mine[m], 1 << level));
#define SHARE_WEIGHTS
#define WEIGHT(m, n, lane) subgroupShuffle(score[m][n], gl_SubgroupInvocationID - LANE + lane)
#else
#define MERGE_TEAM(mine, merge)
#define SHARE_WEIGHTS
#define WEIGHT(m, n, lane) score[m][n]
#endif

// Keys that the mask hides, such as the empty part of a cache, are not read. A mask of the lowest
// finite number hides them too, but only beside a key that it leaves alone.
void find_scores(int first) {
  int needed = 0;
  EACH_SCORE {
    int key = first + n * LANES + LANE;
    SCALAR mask = MASK(query_head[m], query[m], min(key, KEYS - 1));
    SCALAR least = mix(LOWEST, SCALAR(-1e30), MASK(query_head[m], query[m], 0) > -1e20);
    bool is_hidden = any(bvec2(mask < least, key >= END_OF(m)));
    score[m][n] = mix(mask, SCALAR(-infinity()), is_hidden);
    needed |= int(!is_hidden);
  }
  SCALAR product[TILE_ROWS][TILE_KEYS];
  EACH_SCORE product[m][n] = 0.0;
  [[dont_unroll]] for (int e = 0; e < needed * KEY_VEC4S; ++e) {
    VEC4 q[TILE_ROWS], k[TILE_KEYS];
    UNROLL(m, TILE_ROWS) q[m] = read_q(query_head[m], query[m], e);
    UNROLL(n, TILE_KEYS) k[n] = read_k(head, min(first + n * LANES + LANE, KEYS - 1), e);
    UNROLL(c, 4) EACH_SCORE product[m][n] += q[m][c] * k[n][c];
  }
  EACH_SCORE score[m][n] += mix(product[m][n] * SCALE, SCALAR(0), score[m][n] == -infinity());
}

// Turns the scores into weights under a new top. Says whether any of the team's has a weight.
bool weigh_scores() {
  SCALAR best[TILE_ROWS];
  UNROLL(m, TILE_ROWS) best[m] = -infinity();
  EACH_SCORE best[m] = maximum(best[m], score[m][n]);
  MERGE_TEAM(best, maximum)
  bool counts = false;
  UNROLL(m, TILE_ROWS) {
    counts = any(bvec3(counts, best[m] != -infinity(), is_nan(best[m])));
    best[m] = maximum(best[m], top[m]);
    SCALAR kept = exponential(top[m] - best[m]);
    top[m] = best[m];
    total[m] *= kept;
    UNROLL(e, OWN_VEC4S) sum[m][e] *= kept;
    UNROLL(n, TILE_KEYS) total[m] += score[m][n] = exponential(score[m][n] - top[m]);
  }
  SHARE_WEIGHTS
  return counts;
}

void add_values(int first, int lanes) {
  [[dont_unroll]] for (int lane = 0; lane < lanes; ++lane) {
    VEC4 v[TILE_KEYS][OWN_VEC4S];
    UNROLL(n, TILE_KEYS) UNROLL(e, OWN_VEC4S) {
      int key = first + n * LANES + lane;
      v[n][e] = read_v(head, min(key, KEYS - 1), min(e * LANES + LANE, VALUE_VEC4S - 1));
      v[n][e] = mix(v[n][e], VEC4(0), bvec4(key >= KEYS));
    }
    EACH_SCORE {
      SCALAR weight = WEIGHT(m, n, lane);
      UNROLL(e, OWN_VEC4S) sum[m][e] += weight * v[n][e];
    }
  }
}

void run(int id) {
  // The last workgroup repeats the last team, to reach the barriers.
  int team = min(id / LANES, TEAMS - 1), split = team / ROW_TILES / HEADS, end = 0;
  int first_row = team % ROW_TILES * TILE_ROWS;
  head = team / ROW_TILES % HEADS;
  UNROLL(m, TILE_ROWS) {
    int row = min(first_row + m, SHARING * QUERIES - 1);
    query_head[m] = head * SHARING + row / QUERIES;
    query[m] = row % QUERIES;
    end = end > END_OF(m) ? end : END_OF(m); // In a loop, SwiftShader misfolds a max of constants.
    top[m] = LOWEST; // So that leading keys with a score of -inf get a weight of 0.
    total[m] = 0.0;
    UNROLL(e, OWN_VEC4S) sum[m][e] = VEC4(0);
  }

  // A barrier needs every team to take as many turns.
  int turns = USES_BARRIERS ? ROUNDS : ((end + BLOCK - 1) / BLOCK - split + SPLITS - 1) / SPLITS;
  [[dont_unroll]] for (int turn = 0; turn < turns; ++turn) {
    int first = (turn * SPLITS + split) * BLOCK;
    find_scores(first);
    add_values(first, weigh_scores() ? LANES : 0);
  }
  MERGE_TEAM(total, add)

  UNROLL(m, TILE_ROWS) UNROLL(e, OWN_VEC4S) {
    int quad = e * LANES + LANE;
    if (id / LANES >= TEAMS || first_row + m >= SHARING * QUERIES || quad >= VALUE_VEC4S) continue;
#if IS_SPLIT
    int row = query_head[m] * QUERIES + query[m];
    write_part(row, split, quad, sum[m][e]);
    if (quad == 0) write_part(row, split, VALUE_VEC4S, VEC4(top[m], total[m], 0, 0));
#else
    write_y(query_head[m], query[m], quad, total[m] == 0.0 ? VEC4(0) : sum[m][e] / total[m]);
#endif
  }
}
)glsl"};

inline constexpr std::string_view cell_parameters[]{"PROJECTS", "IS_RELU", "BIAS", "read_gate", "read_state"};
inline constexpr file cell{"cell.glsl", cell_parameters, R"glsl(
// One step of an LSTM, a GRU or a plain RNN, which have 4, 3 and 1 gates.

void run(int id) {
  int row = id / UNITS, unit = id % UNITS, plane = PROJECTS == 1 ? 0 : iteration & 1;
  SCALAR x[PRODUCTS], h[PRODUCTS] = products(plane, row, unit);
  UNROLL(g, PRODUCTS) {
    x[g] = read_gate(TIME, row, g, unit);
    h[g] += BIAS(g, unit);
  }
#if PRODUCTS == 4
  SCALAR kept = sigmoid(x[1] + h[1]) * read_state(2, row, unit);
  SCALAR c = kept + sigmoid(x[0] + h[0]) * hyperbolic_tangent(x[2] + h[2]);
  SCALAR next = sigmoid(x[3] + h[3]) * hyperbolic_tangent(c);
  write_state(2, row, unit, c);
#elif PRODUCTS == 3
  SCALAR fresh = hyperbolic_tangent(x[2] + sigmoid(x[0] + h[0]) * h[2]);
  SCALAR next = fresh + sigmoid(x[1] + h[1]) * (read_state(plane, row, unit) - fresh);
#else
  SCALAR next = IS_RELU == 1 ? maximum(SCALAR(0), x[0] + h[0]) : hyperbolic_tangent(x[0] + h[0]);
#endif
  write_state(1 - plane, row, unit, next);
#if !PROJECTS
  write_y(TIME, row, unit, next);
#endif
}
)glsl"};

inline constexpr std::string_view commit_state_parameters[]{"SUCCEEDED", "read_new", "write_state"};
inline constexpr file commit_state{"commit_state.glsl", commit_state_parameters, R"glsl(
// Copies a new state over the old, unless the run has failed.

void run(int quad) {
  if (SUCCEEDED) write_state(quad, read_new(quad));
}
)glsl"};

inline constexpr file compensated_sum{"compensated_sum.glsl", {}, R"glsl(
// Kahan's sum. An infinite or NaN total has no error to carry.

#define ACCUMULATE(type, total, lost, term)                                               \
  {                                                                                       \
    precise type kahan_x = (term) - lost, kahan_sum = total + kahan_x;                    \
    precise type kahan_error = (kahan_sum - total) - kahan_x;                             \
    lost = mix(type(0), kahan_error, are_finite(kahan_error));                            \
    total = kahan_sum;                                                                    \
  }

bool are_finite(float x) { return is_finite(x); }

bvec4 are_finite(vec4 x) { return lessThan(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u)); }
)glsl"};

inline constexpr std::string_view copy_state_parameters[]{"COLUMNS", "PLANE", "COPY"};
inline constexpr file copy_state{"copy_state.glsl", copy_state_parameters, R"glsl(
// Copies one plane of a recurrent state in or out, by the statement COPY.

void run(int id) {
  int row = id / COLUMNS, i = id % COLUMNS;
  COPY;
}
)glsl"};

inline constexpr std::string_view depthwise_parameters[]{"TILE_ROWS", "ROW_TILES", "read_w"};
inline constexpr file depthwise{"depthwise.glsl", depthwise_parameters, R"glsl(
// A depthwise convolution of any window.

// An invocation makes four channels of TILE_ROWS pixels, which share the fetches of the weights.
void run(int id) {
  int first_row = id % ROW_TILES, block = id / ROW_TILES / PHASES;
  enter_phase(id / ROW_TILES % PHASES);
  Row row[TILE_ROWS];
  VEC4 sum[TILE_ROWS];
  UNROLL(m, TILE_ROWS) {
    row[m] = row_at(first_row + m * ROW_TILES);
    sum[m] = VEC4(0);
  }
  [[dont_unroll]] for (int turn = 0; turn < PHASE_TAPS; ++turn) {
    int tap = tap_of_phase(turn);
    if (PHASES > 1 && tap < 0) continue;
    VEC4 w = read_w(block, tap, 0) - WEIGHT_ZERO;
    UNROLL(m, TILE_ROWS) sum[m] += w * input_at(0, row[m].image, source_of(row[m].at, tap), block);
  }
  UNROLL(m, TILE_ROWS) if (first_row + m * ROW_TILES < ROWS && exists(row[m]))
    write_y(0, row[m].image, row[m].pixel, block, bounded(sum[m] + bias_of(0, block)));
}
)glsl"};

inline constexpr std::string_view depthwise_strips_parameters[]{"BLOCKS", "PLANES", "read_w", "STRIPS", "STRIP"};
inline constexpr file depthwise_strips{"depthwise_strips.glsl", depthwise_strips_parameters, R"glsl(
// A small depthwise convolution over two axes.

// An invocation walks down a column with the weights at hand, and fetches each input row once. A
// row adds to PENDING outputs, of which sum[0] is the uppermost and the next to be complete.
#define PENDING ((KERNEL.y + STRIDE.y - 1) / STRIDE.y)

void run(int id) {
  ivec3 place = coordinates(id, ivec3(PLANES, STRIPS, OUTPUT.z));
  int image = IS_ONE_IMAGE == 1 ? 0 : place.x / BLOCKS, block = place.x - image * BLOCKS;
  int first = place.y * STRIP, end = min(first + STRIP, OUTPUT.y);
  VEC4 w[TAPS], sum[PENDING], bias = bias_of(0, block);
  UNROLL(tap, TAPS) w[tap] = read_w(block, tap, 0) - WEIGHT_ZERO;
  UNROLL(p, PENDING) sum[p] = VEC4(0);

  [[dont_unroll]] for (int row = first + 1 - PENDING; row < end; ++row) {
    UNROLL(tap, min(STRIDE.y, KERNEL.y) * KERNEL.z) {
      VEC4 x = input_at(0, image, source_of(ivec3(0, row + PENDING - 1, place.z), tap), block);
      UNROLL(p, PENDING) {
        int its_tap = tap + (PENDING - 1 - p) * STRIDE.y * KERNEL.z;
        if (its_tap < TAPS) sum[p] += w[its_tap] * x;
      }
    }
    if (row >= first) write_y(0, image, row * OUTPUT.z + place.z, block, bounded(sum[0] + bias));
    UNROLL(p, PENDING - 1) sum[p] = sum[p + 1];
    sum[PENDING - 1] = VEC4(0);
  }
}
)glsl"};

inline constexpr file double_functions{"double_functions.glsl", {}, R"glsl(
double hidden(double x) { return packDouble2x32(unpackDouble2x32(x) | dispatch >> 31); }
bool is_nan(double x) { return isnan(x); }
bool is_finite(double x) { return (unpackDouble2x32(x).y & 0x7fffffffu) < 0x7ff00000u; }
bool sign_bit(double x) { return int(unpackDouble2x32(x).y) < 0; }
double with_sign(double x, double of) { return mix(abs(x), -abs(x), sign_bit(of)); }
double upper_half(double x) { return packDouble2x32(unpackDouble2x32(x) & uvec2(0xf8000000u, ~0u)); }
double round_to_even(double x) {
  precise double below = floor(abs(x)), rest = abs(x) - below;
  bool is_odd = below != 2.0 * floor(0.5 * below);
  return with_sign(rest > 0.5 || (rest == 0.5 && is_odd) ? below + 1.0 : below, x);
}
double two_to_the(int n) { return packDouble2x32(uvec2(0u, (n + 1023) << 20)); }
int exponent_of(double x) { return int(unpackDouble2x32(x).y >> 20 & 0x7ffu) - 1023; }
double small_expm1(double x) {
  double series = 1.0;
  UNROLL(i, 15) series = 1.0 + series * x * (1.0lf / double(16 - i));
  return x * series;
}
double exponential(double x) {
  if (!(abs(x) < 750.0)) return double(exponential(float(x)));
  double halvings = roundEven(x * 1.4426950408889634lf);
  precise double rest = (x - halvings * 0.6931471803691238lf) - halvings * 1.9082149292705877e-10lf;
  int n = int(halvings);
  precise double y = (1.0 + small_expm1(rest)) * two_to_the(n / 2) * two_to_the(n - n / 2);
  return y;
}
double logarithm(double x) {
  if (x <= 0.0 || !is_finite(x)) return x < 0.0 ? not_a_number() : logarithm(float(x));
  int n = clamp(exponent_of(x * 1.4142135623730951lf), -1022, 1022);
  double near_one = x * two_to_the(-n), t = (near_one - 1.0) / (near_one + 1.0), series = 0.0;
  UNROLL(i, 18) series = series * t * t + 1.0lf / double(35 - 2 * i);
  return 2.0 * t * series + double(n) * 0.6931471805599453lf;
}
double expm1(double x) { return abs(x) < 0.5 ? small_expm1(x) : exponential(x) - 1.0; }
double log1p(double x) {
  precise double sum = 1.0 + x, kept = sum - 1.0;
  return kept == 0.0 ? x : abs(x) < 0.5 ? logarithm(sum) * x / kept : logarithm(sum);
}
double erf(double x) {
  if (abs(x) > 6.0) return sign(x);
  double series = 1.0;
  for (int i = 120; i > 0; --i) series = 1.0 + series * 2.0 * x * x / double(2 * i + 1);
  return 1.1283791670955126lf * x * series * exponential(-x * x);
}
double gelu(double x) { return 0.5 * x * (1.0 + erf(x * 0.7071067811865476lf)); }
double sine(double x, bool is_cosine) {
  double quarters = roundEven(x * 0.6366197723675814lf);
  precise double angle = (x - quarters * 1.5707963267341256lf) - quarters * 6.077100506506192e-11lf;
  int turn = int(quarters - 4.0 * floor(0.25 * quarters)) + int(is_cosine);
  double odd = 1.0, even = 1.0;
  UNROLL(i, 8) {
    odd = 1.0 - odd * angle * angle * (1.0lf / double((17 - 2 * i) * (16 - 2 * i)));
    even = 1.0 - even * angle * angle * (1.0lf / double((16 - 2 * i) * (15 - 2 * i)));
  }
  double y = (turn & 1) == 0 ? odd * angle : even;
  return (turn & 2) == 0 ? y : -y;
}
double angle_of(double y, double x) {
  double size = max(abs(x), abs(y));
  if (size == 0.0 || !is_finite(size))
    return roundEven(angle_of(float(y), float(x)) * 1.27323954) * 0.7853981633974483lf;
  double rough = angle_of(float(y / size), float(x / size));
  double s = sine(rough, false), c = sine(rough, true);
  return rough + (y * c - x * s) / (x * c + y * s);
}
double fmod(double a, double b) {
  if (!is_finite(a) || is_nan(b) || b == 0.0) return not_a_number();
  double rest = abs(a);
  for (int bits = exponent_of(a) - exponent_of(b); bits >= 0; --bits) {
    precise double part = abs(b) * two_to_the(bits / 2) * two_to_the(bits - bits / 2);
    rest -= rest >= part ? part : 0.0lf;
  }
  return with_sign(rest, a);
}
)glsl"};

inline constexpr std::string_view float_functions_parameters[]{"ELEMENTARY"};
inline constexpr file float_functions{"float_functions.glsl", float_functions_parameters, R"glsl(
float infinity() { return uintBitsToFloat(0x7f800000u); }
float not_a_number() { return uintBitsToFloat(0x7fc00000u); }
float hidden_zero() { return uintBitsToFloat(dispatch >> 31); }
float hidden(const float x) { return uintBitsToFloat(floatBitsToUint(x) | dispatch >> 31); }
bool is_nan(const float x) { return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u; }
bool is_finite(const float x) { return (floatBitsToUint(x) & 0x7fffffffu) < 0x7f800000u; }
bool sign_bit(float x) { return floatBitsToInt(x) < 0; }
float with_sign(float x, float of) { return mix(abs(x), -abs(x), sign_bit(of)); }
float upper_half(const float x) { return uintBitsToFloat(floatBitsToUint(x) & 0xfffff000u); }
float round_float16(float x) {
  uint bits = floatBitsToUint(x);
  float normal = uintBitsToFloat((bits + 0xfffu + (bits >> 13 & 1u)) & ~0x1fffu);
  float finite = abs(x) < 6.103515625e-5 ? roundEven(x * 16777216.0) / 16777216.0 : normal;
  return is_nan(x) ? x : with_sign(abs(x) >= 65520.0 ? infinity() : finite, x);
}
float round_bfloat16(float x) {
  uint bits = floatBitsToUint(x);
  return is_nan(x) ? not_a_number()
                   : uintBitsToFloat((bits + 0x7fffu + (bits >> 16 & 1u)) & 0xffff0000u);
}
#if ELEMENTARY
float exponential(float x) { return mix(exp(x), x, is_nan(x)); }
float logarithm(float x) {
  if (x <= 0.0) return x == 0.0 ? -infinity() : not_a_number();
  return is_finite(x) ? log(x) : x;
}
float expm1(float x) {
  float series = 1.0;
  UNROLL(i, 7) series = 1.0 + series * x * (1.0 / float(8 - i));
  return abs(x) < 0.4 ? x * series : exponential(x) - 1.0;
}
float log1p(float x) {
  float t = x / (2.0 + x), series = 0.0;
  UNROLL(i, 5) series = series * t * t + 1.0 / float(9 - 2 * i);
  return abs(x) < 0.3 ? 2.0 * t * series : logarithm(1.0 + x);
}
float erfc(float x) {
  float t = 1.0 / (1.0 + 0.3275911 * x);
  float tail = 1.421413741 + t * (-1.453152027 + t * 1.061405429);
  return t * exp(-x * x) * (0.254829592 + t * (-0.284496736 + t * tail));
}
float erf(float x) {
  float s = x * x;
  float series = 1.0 - s * (1.0 / 3.0 - s * (0.1 - s * (1.0 / 42.0 - s / 216.0)));
  return s < 0.1 ? 1.12837917 * x * series : with_sign(1.0 - erfc(abs(x)), x);
}
float gelu(float x) {
  float tail = 0.5 * erfc(abs(x) * 0.70710678);
  return x * mix(1.0 - tail, tail, x < 0.0);
}
uint turns(float x) {
  const uint inverse[7] = uint[](0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u,
                                 0x36d8a566u, 0x4f10e410u);
  uint mantissa = (floatBitsToUint(x) & 0x7fffffu) | 0x800000u;
  int skipped = clamp(int(floatBitsToUint(x) >> 23 & 0xffu) - 118, 0, 136);
  uvec3 words = uvec3(0);
  UNROLL(i, 5)
    words = mix(words, uvec3(inverse[i], inverse[i + 1], inverse[i + 2]), bvec3(skipped >> 5 == i));
  uvec2 bits = words.xy << (skipped & 31) | words.yz >> 1 >> (31 - (skipped & 31));
  uint carry, unused;
  umulExtended(mantissa, bits.y, carry, unused);
  return mantissa * bits.x + carry;
}
float sine(float x, bool is_cosine) {
  uint quarters = is_cosine ? 1u : sign_bit(x) ? 2u : 0u;
  float angle = abs(x);
  if (angle > 0.75) {
    uint turn = turns(x);
    quarters += (turn + 0x20000000u) >> 30;
    angle = float(int(turn << 2)) * 3.65729520e-10;
  }
  float odd = 1.0, even = 1.0;
  UNROLL(i, 4) {
    odd = 1.0 - odd * angle * angle * (1.0 / float((9 - 2 * i) * (8 - 2 * i)));
    even = 1.0 - even * angle * angle * (1.0 / float((8 - 2 * i) * (7 - 2 * i)));
  }
  float y = (quarters & 1u) == 0u ? odd * angle : even;
  return !is_finite(x) ? not_a_number() : (quarters & 2u) == 0u ? y : -y;
}
float angle_of(float y, float x) {
  precise float a = abs(x), b = abs(y), scale = max(a, b) > 1e30 ? 0.0625 : 1.0;
  precise float t = a == b ? float(a != 0.0) : min(a, b) * scale / (max(a, b) * scale);
  t /= 1.0 + sqrt(1.0 + t * t); // Half the angle, where the series is quick.
  float series = 0.0;
  UNROLL(i, 9) series = 1.0 / float(17 - 2 * i) - series * t * t;
  float angle = b > a ? 1.57079633 - 2.0 * t * series : 2.0 * t * series;
  return is_nan(x) || is_nan(y) ? x + y : with_sign(sign_bit(x) ? 3.14159265 - angle : angle, y);
}
float fmod(float a, float b) {
  if (!is_finite(a) || is_nan(b) || b == 0.0) return not_a_number();
  if (abs(a) < abs(b)) return a;
  int high, low;
  uint rest = uint(frexp(abs(a), high) * 16777216.0);
  uint divisor = uint(frexp(abs(b), low) * 16777216.0);
  rest %= divisor;
  for (int bits = high - low; bits > 0; bits -= 8) rest = (rest << min(bits, 8)) % divisor;
  return with_sign(ldexp(float(rest) / 16777216.0, low), a);
}
#endif
)glsl"};

inline constexpr std::string_view gate_parameters[]{"TAKEN", "GROUPS_X", "GROUPS_Y", "write_counts"};
inline constexpr file gate{"gate.glsl", gate_parameters, R"glsl(
// Writes the workgroup counts of a dispatch in a branch: zeros unless the branch is taken.

void run(int id) { write_counts(0, TAKEN ? ivec4(GROUPS_X, GROUPS_Y, 1, 0) : ivec4(0)); }
)glsl"};

inline constexpr std::string_view gather_channels_parameters[]{"PIXELS", "VEC4S", "read_x", "write_x"};
inline constexpr file gather_channels{"gather_channels.glsl", gather_channels_parameters, R"glsl(
// Copies an image with four channels side by side.

void run(int id) {
  int pixel = id % PIXELS, quad = id / PIXELS % VEC4S, image = id / PIXELS / VEC4S;
  write_x(0, image, pixel, quad, read_x(0, image, pixel, quad));
}
)glsl"};

inline constexpr file integer_functions{"integer_functions.glsl", {}, R"glsl(
uvec2 to_long(int x) { return uvec2(x, x >> 31); }
bool long_negative(uvec2 x) { return int(x.y) < 0; }
uvec2 long_add(uvec2 a, uvec2 b) { return a + b + uvec2(0u, a.x + b.x < a.x); }
uvec2 long_sub(uvec2 a, uvec2 b) { return a - b - uvec2(0u, a.x < b.x); }
uvec2 long_neg(uvec2 x) { return long_sub(uvec2(0), x); }
uvec2 long_abs(uvec2 x) { return long_negative(x) ? long_neg(x) : x; }
uvec2 long_mul(uvec2 a, uvec2 b) {
  uint high, low;
  umulExtended(a.x, b.x, high, low);
  return uvec2(low, high + a.x * b.y + a.y * b.x);
}
bool long_less(uvec2 a, uvec2 b) { return a.y == b.y ? a.x < b.x : int(a.y) < int(b.y); }
float long_to_float(uvec2 x) {
  uvec2 size = long_abs(x);
  float y = float(size.y) * 4294967296.0 + float(size.x);
  return long_negative(x) ? -y : y;
}
double long_to_double(uvec2 x) { return double(int(x.y)) * 4294967296.0lf + double(x.x); }
uvec2 truncate_to_long(float x) {
  float high = floor(abs(x) / 4294967296.0);
  uvec2 size = uvec2(abs(x) - high * 4294967296.0, high);
  return x < 0.0 ? long_neg(size) : size;
}
uvec2 truncate_to_long(double x) {
  double high = floor(abs(x) / 4294967296.0lf);
  uvec2 size = uvec2(abs(x) - high * 4294967296.0lf, high);
  return x < 0.0 ? long_neg(size) : size;
}
uvec4 unsigned_divide(uvec2 a, uvec2 b) {
  if ((a.y | b.y) == 0u) return uvec4(a.x / b.x, 0u, a.x % b.x, 0u);
  uvec2 rest = uvec2(0);
  for (int i = 0; i < 64; ++i) {
    rest = rest << 1 | uvec2(a.y, rest.x) >> 31;
    a = a << 1 | uvec2(0u, a.x) >> 31;
    if (rest.y == b.y ? rest.x >= b.x : rest.y > b.y) {
      rest = long_sub(rest, b);
      a.x |= 1u;
    }
  }
  return uvec4(a, rest);
}
#if CAN_FAIL
uvec4 long_divide(uvec2 a, uvec2 b) {
  if (b == uvec2(0)) {
    report_failure(b);
    return uvec4(0);
  }
  uvec4 both = unsigned_divide(long_abs(a), long_abs(b));
  return uvec4(long_negative(a ^ b) ? long_neg(both.xy) : both.xy,
               long_negative(a) ? long_neg(both.zw) : both.zw);
}
uvec4 long_floor_divide(uvec2 a, uvec2 b) {
  uvec4 both = long_divide(a, b);
  if (both.zw == uvec2(0) || !long_negative(a ^ b)) return both;
  return uvec4(long_sub(both.xy, uvec2(1, 0)), long_add(both.zw, b));
}
#endif
uvec2 long_power(uvec2 base, uvec2 exponent) {
  if (long_negative(exponent) && long_abs(base) != uvec2(1, 0)) return uvec2(0);
  uvec2 product = uvec2(1, 0);
  for (; exponent != uvec2(0); exponent = exponent >> 1 | uvec2(exponent.y << 31, 0u)) {
    product = (exponent.x & 1u) == 1u ? long_mul(product, base) : product;
    base = long_mul(base, base);
  }
  return product;
}
#if CAN_FAIL
int checked_position(uvec2 position, int extent) {
  if (position.y == 0u && position.x < uint(extent)) return int(position.x);
  report_failure(position);
  return 0;
}
#endif
)glsl"};

inline constexpr std::string_view join_attention_parameters[]{"SCALAR", "VEC4", "QUERIES", "SPLITS", "VALUE_VEC4S", "LOWEST", "write_y", "read_part"};
inline constexpr file join_attention{"join_attention.glsl", join_attention_parameters, R"glsl(
// Joins what several teams have made of one query's keys.

void run(int id) {
  int row = id / VALUE_VEC4S, quad = id % VALUE_VEC4S;
  SCALAR top = LOWEST, total = 0.0;
  for (int split = 0; split < SPLITS; ++split) top = maximum(top, read_part(row, split, VALUE_VEC4S).x);
  VEC4 sum = VEC4(0);
  for (int split = 0; split < SPLITS; ++split) {
    VEC4 scale = read_part(row, split, VALUE_VEC4S);
    SCALAR kept = exponential(scale.x - top);
    total += kept * scale.y;
    sum += kept * read_part(row, split, quad);
  }
  write_y(row / QUERIES, row % QUERIES, quad, total == 0.0 ? VEC4(0) : sum / total);
}
)glsl"};

inline constexpr file main{"main.glsl", {}, R"glsl(
// What every shader ends with. Its kernel defines `void run(int id)`.

void main() {
  uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  int id = int(group) * WORKGROUP + int(gl_LocalInvocationID.x);
  if (id < INVOCATIONS) run(id);
}
)glsl"};

inline constexpr std::string_view merge_runs_parameters[]{"LENGTH", "SPAN", "RUNS", "KEPT", "SLOTS", "WAYS", "NEXT_KEPT", "SCALAR", "IS_FIRST", "IS_LAST", "precedes", "read_x"};
inline constexpr file merge_runs{"merge_runs.glsl", merge_runs_parameters, R"glsl(
// One round of a tournament: merges sorted runs of positions, WAYS at a time, and keeps the best.

int held_by(int run) { return min(KEPT, LENGTH - run * SPAN); }

#if IS_FIRST
#define read_order(line, slot) (slot)
#endif

// How many of a run's elements precede x, which lies at position i.
int rank_in(int line, int run, SCALAR x, int i) {
  int low = 0;
  for (int high = held_by(run); low < high;) {
    int middle = (low + high) >> 1, j = read_order(line, run * KEPT + middle);
    if (precedes(read_x(line, j), j, x, i)) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Each element finds its own place, so no invocation waits for another.
void run(int id) {
  int line = id / SLOTS, slot = id % SLOTS, own = slot / KEPT, rank = slot % KEPT;
  if (rank >= held_by(own)) return;
  int i = read_order(line, slot), merged = own / WAYS, end = min(RUNS, (merged + 1) * WAYS);
  SCALAR x = read_x(line, i);
  for (int other = merged * WAYS; other < end && rank < NEXT_KEPT; ++other)
    if (other != own) rank += rank_in(line, other, x, i);
  if (rank >= NEXT_KEPT) return;
#if IS_LAST
  write_y(line, rank, x);
  write_position(line, rank, to_long(i));
#else
  write_order(line, merged * NEXT_KEPT + rank, i);
#endif
}
)glsl"};

inline constexpr std::string_view norm_parameters[]{"SCALAR", "CENTERS", "EPSILON", "AFFINE", "combine", "read_x", "write_y"};
inline constexpr file norm{"norm.glsl", norm_parameters, R"glsl(
// A layer norm, or unless it CENTERS an RMS norm.

SCALAR squared(SCALAR x) { return x * x; }

void run(int id) {
  int line = LINE_OF(id);
  SCALAR mean = 0.0, squares = 0.0;
#if CENTERS
  // Summing differences from the first element keeps the digits of a line that is far from 0.
  SCALAR first = read_x(line, 0);
  SUM_MY_PART(SCALAR, mean, i, read_x(line, i) - first)
  MERGE_LANES(mean, combine)
  mean = first + quotient(mean, SCALAR(LENGTH));
#endif
  SUM_MY_PART(SCALAR, squares, i, squared(read_x(line, i) - mean))
  MERGE_LANES(squares, combine)
  if (IS_REPEAT(id)) return;
  SCALAR scale = quotient(SCALAR(1), square_root(quotient(squares, SCALAR(LENGTH)) + EPSILON));
  FOR_MY_PART(i, write_y(line, i, AFFINE((read_x(line, i) - mean) * scale, i)))
}
)glsl"};

inline constexpr std::string_view pool_parameters[]{"SCALAR", "VEC4", "VEC4S", "IDENTITY", "combine", "read_x", "write_y", "AVERAGES", "FINDS"};
inline constexpr file pool{"pool.glsl", pool_parameters, R"glsl(
// A pool. An invocation makes four channels of one pixel.

void run(int id) {
  int pixel = id % PIXELS, quad = id / PIXELS % VEC4S, image = id / PIXELS / VEC4S;
  VEC4 total = VEC4(IDENTITY, IDENTITY, IDENTITY, IDENTITY), lost = total;
  ivec4 found = ivec4(-1);
  int count = 0;
  for (int tap = 0; tap < TAPS; ++tap) {
    int source = source_of(coordinates(pixel, OUTPUT), tap);
    if (source < 0) continue;
    VEC4 x = read_x(0, image, source, quad);
#if AVERAGES
    ACCUMULATE(VEC4, total, lost, x);
#else
    UNROLL(c, 4) {
#if FINDS
      found[c] = count == 0 || REPLACES(x[c], total[c]) ? source : found[c];
#endif
      total[c] = combine(total[c], x[c]);
    }
#endif
    ++count;
  }
#if FINDS
  uvec2 positions[4];
  UNROLL(c, 4) positions[c] = to_long(found[c]);
  write_y(0, image, pixel, quad, positions);
#elif AVERAGES
  UNROLL(c, 4) total[c] = quotient(total[c], SCALAR(count));
  write_y(0, image, pixel, quad, total);
#else
  write_y(0, image, pixel, quad, total);
#endif
}
)glsl"};

inline constexpr std::string_view prelude_parameters[]{"WORKGROUP", "INVOCATIONS"};
inline constexpr file prelude{"prelude.glsl", prelude_parameters, R"glsl(
// What every shader begins with.

#define UNROLL(i, n) [[unroll]] for (int i = 0; i < (n); ++i)

#ifdef STATUS
#define CAN_FAIL 1
bool has_failed() { return STATUS.x != 0u; }
void report_failure(uvec2 culprit) {
  if (atomicCompSwap(STATUS.x, 0u, dispatch) == 0u) STATUS.zw = culprit;
}
#else
#define CAN_FAIL 0
#endif
)glsl"};

inline constexpr std::string_view product_parameters[]{"GROUPS", "COLUMN_TILES", "VEC4S", "SUBGROUP", "SUBGROUPS", "STEPS_OVER_TAPS", "TAP_LOOP", "SPLITS", "IS_SPLIT"};
inline constexpr file product{"product.glsl", product_parameters, R"glsl(
// The tiled product. A row is a pixel of an image, and a column an output channel.

#if IS_SPLIT
#define WORKGROUP_TILES (WORKGROUP / SPLITS)
shared SCALAR shares[TILE_ROWS][4 * TILE_BLOCKS][WORKGROUP];

// The first of the invocations that share a tile gets the whole sums. Says whether this is it.
bool gather_shares() {
  bool is_first = gl_LocalInvocationID.x < WORKGROUP_TILES;
  EACH_SUM shares[m][n][gl_LocalInvocationID.x] = sum[m][n];
  barrier();
  [[dont_unroll]] for (int other = 1; other < (is_first ? SPLITS : 0); ++other)
    EACH_SUM sum[m][n] += shares[m][n][gl_LocalInvocationID.x + other * WORKGROUP_TILES];
  return is_first;
}
#endif

// The rows of a tile lie SUBGROUP apart, so that a subgroup reads and writes neighbouring pixels.
void run(int id) {
#if IS_SPLIT
  int split = int(gl_LocalInvocationID.x / uint(WORKGROUP_TILES));
  int wanted = (int(uint(id) / WORKGROUP) - split) * WORKGROUP_TILES + int(gl_LocalInvocationID.x);
  int tile = min(wanted, TILES - 1);
#else
  int split = 0, tile = id;
#endif
  int subgroup = int(uint(tile) / uint(SUBGROUP));
  ivec3 place = coordinates(subgroup, ivec3(GROUPS * PHASES, COLUMN_TILES, SUBGROUPS));
  int group = place.x / PHASES, first_block = place.y * TILE_BLOCKS;
  int first_row = (place.z * TILE_ROWS - subgroup) * SUBGROUP + tile;
  enter_phase(place.x % PHASES);
  Row row[TILE_ROWS];
  UNROLL(m, TILE_ROWS) row[m] = row_at(first_row + m * SUBGROUP);
  EACH_SUM sum[m][n] = SCALAR(0);
  start_steps();

  VEC4 x[DEPTH][TILE_ROWS];
#if STEPS_OVER_TAPS
  [[TAP_LOOP]] for (int tap = split * DEPTH; tap < TAPS; tap += SPLITS * DEPTH) {
    UNROLL(u, DEPTH) UNROLL(m, TILE_ROWS)
      x[u][m] = input_at(group, row[m].image, source_of(row[m].at, tap + u), 0);
    take_step(x, group, first_block, tap, DEPTH);
  }
#else
  [[TAP_LOOP]] for (int turn = 0; turn < PHASE_TAPS; ++turn) {
    int tap = tap_of_phase(turn), source[TILE_ROWS];
    if (PHASES > 1 && tap < 0) continue;
    UNROLL(m, TILE_ROWS) source[m] = source_of(row[m].at, tap);
    [[dont_unroll]] for (int quad = split * DEPTH; quad < VEC4S; quad += SPLITS * DEPTH) {
      int count = VEC4S - quad;
      UNROLL(m, TILE_ROWS) UNROLL(u, DEPTH) {
        VEC4 fetched = input_at(group, row[m].image, source[m], quad + WITHIN(u, count));
        x[u][m] = OR_NOTHING(u, count, fetched);
      }
      take_step(x, group, first_block, tap * VEC4S + quad, count);
    }
  }
#endif
  finish_steps();
#if IS_SPLIT
  if (!gather_shares() || wanted >= TILES) return;
#endif
  UNROLL(b, TILE_BLOCKS) {
    VEC4 bias = bias_of(group, min(first_block + b, BLOCKS - 1));
    UNROLL(m, TILE_ROWS) UNROLL(n, 4) sum[m][4 * b + n] += bias[n];
  }

  // The rows move up in turn, so that what is fused into write_y is compiled once and not per row.
  [[dont_unroll]] for (int i = first_row; i < min(ROWS, first_row + TILE_ROWS * SUBGROUP); i += SUBGROUP) {
    Row to = row_at(i);
    UNROLL(b, TILE_BLOCKS) {
      VEC4 y;
      UNROLL(n, 4) y[n] = sum[0][4 * b + n];
      if (first_block + b < BLOCKS && exists(to))
        write_y(group, to.image, to.pixel, first_block + b, bounded(y));
    }
    UNROLL(m, TILE_ROWS - 1) sum[m] = sum[m + 1];
  }
}
)glsl"};

inline constexpr std::string_view product_input_parameters[]{"SCALAR", "VEC4", "ROWS", "INPUTS", "IS_ONE_IMAGE", "read_x", "bias_of", "bounded", "write_y", "INPUT_ZERO", "HAS_INPUT_ZERO", "WEIGHT_ZERO", "HAS_WEIGHT_ZERO", "PHASES"};
inline constexpr file product_input{"product_input.glsl", product_input_parameters, R"glsl(
// The rows and the input of a product.

struct Row { int image, pixel; ivec3 at; };

#if PHASES > 1
// The pixels of a phase lie a stride apart. They meet the same taps, and the others are skipped.
#define GRID ((OUTPUT + STRIDE - 1) / STRIDE)
#define TAP_GRID ((KERNEL + PERIOD - 1) / PERIOD)
#define PHASE_TAPS (TAP_GRID.x * TAP_GRID.y * TAP_GRID.z)
ivec3 phase, first_tap;

void enter_phase(int number) {
  phase = coordinates(number, STRIDE);
  first_tap = KERNEL;
  ivec3 choices = min(PERIOD, KERNEL);
  for (int k = max(choices.x, max(choices.y, choices.z)) - 1; k >= 0; --k)
    first_tap = mix(first_tap, ivec3(k), equal(abs(phase + PADDING - k * DILATION) % STRIDE, ivec3(0)));
}

// Or -1, if the phase has fewer.
int tap_of_phase(int turn) {
  ivec3 k = first_tap + coordinates(turn, TAP_GRID) * PERIOD;
  return all(lessThan(k, KERNEL)) ? (k.x * KERNEL.y + k.y) * KERNEL.z + k.z : -1;
}

Row row_at(int i) {
  int row = min(i, ROWS - 1), pixels = GRID.x * GRID.y * GRID.z, image = int(uint(row) / uint(pixels));
  ivec3 at = coordinates(row - image * pixels, GRID) * STRIDE + phase;
  return Row(image, (at.x * OUTPUT.y + at.y) * OUTPUT.z + at.z, at);
}

bool exists(Row row) { return all(lessThan(row.at, OUTPUT)); }
#else
#define PHASE_TAPS TAPS
#define enter_phase(number)
#define tap_of_phase(turn) (turn)
#define exists(row) true

// A row beyond the end repeats the last.
Row row_at(int i) {
  int row = min(i, ROWS - 1), image = IS_ONE_IMAGE == 1 ? 0 : int(uint(row) / uint(PIXELS));
  int pixel = row - image * PIXELS;
  return Row(image, pixel, coordinates(pixel, OUTPUT));
}
#endif

// Zero in the padding. In the channels that only fill the last quad, it or its weights are zero.
VEC4 input_at(int group, int image, int source, int quad) {
  VEC4 x = read_x(group, image, IS_PADDED == 1 ? max(source, 0) : source, quad);
#if HAS_INPUT_ZERO
  x -= INPUT_ZERO;
#if HAS_WEIGHT_ZERO
  x = mix(VEC4(0), x, lessThan(4 * quad + ivec4(0, 1, 2, 3), ivec4(INPUTS)));
#endif
#endif
  return mix(x, VEC4(0), bvec4(IS_PADDED == 1 && source < 0));
}
)glsl"};

inline constexpr std::string_view product_step_parameters[]{"SHUFFLES", "COMPENSATES", "read_w", "VEC4_WIDTH"};
inline constexpr file product_step{"product_step.glsl", product_step_parameters, R"glsl(
// The steps of a product in 32 or 64 bits.

VEC4 weights_at(int group, int block, int column, int depth, int u, int count) {
  VEC4 w = read_w(group, min(block, BLOCKS - 1), depth + WITHIN(u, count), column, 0) - WEIGHT_ZERO;
  return OR_NOTHING(u, count, w);
}

#if COMPENSATES
SCALAR total[TILE_ROWS][4 * TILE_BLOCKS], lost[TILE_ROWS][4 * TILE_BLOCKS];

void start_steps() { EACH_SUM total[m][n] = lost[m][n] = 0.0; }
void finish_steps() { sum = total; }
#else
void start_steps() {}
void finish_steps() {}
#endif

void take_step(VEC4 x[DEPTH][TILE_ROWS], int group, int first_block, int depth, int count) {
  VEC4 w[DEPTH];
#if SHUFFLES
  // Each of eight invocations fetches one column's weights, and all of them use it.
  int lane = int(gl_SubgroupInvocationID);
  UNROLL(pair, TILE_BLOCKS / 2) {
    int block = first_block + 2 * pair + (lane >> 2);
    UNROLL(u, DEPTH) w[u] = weights_at(group, block, lane & 3, depth, u, count);
    UNROLL(n, 8) UNROLL(u, DEPTH) UNROLL(c, VEC4_WIDTH) {
      SCALAR weight = subgroupShuffle(w[u][c], n);
      UNROLL(m, TILE_ROWS) sum[m][8 * pair + n] += x[u][m][c] * weight;
    }
  }
#else
  UNROLL(b, TILE_BLOCKS) UNROLL(n, 4) {
    UNROLL(u, DEPTH) w[u] = weights_at(group, first_block + b, n, depth, u, count);
    UNROLL(u, DEPTH) UNROLL(c, VEC4_WIDTH) UNROLL(m, TILE_ROWS)
      sum[m][4 * b + n] += x[u][m][c] * w[u][c];
  }
#endif
#if COMPENSATES
  EACH_SUM {
    ACCUMULATE(float, total[m][n], lost[m][n], sum[m][n]);
    sum[m][n] = 0.0;
  }
#endif
}
)glsl"};

inline constexpr std::string_view product_step_bytes_parameters[]{"read_bytes", "BYTE_OFFSET", "IS_SIGNED"};
inline constexpr file product_step_bytes{"product_step_bytes.glsl", product_step_bytes_parameters, R"glsl(
// The steps of a product of bytes, by the instruction that multiplies and adds four at once.

// OpSDot or OpSUDot, on packed bytes.
#if IS_SIGNED
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
#else
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4452)
#endif
int byte_dot(int weights, int inputs, spirv_literal int format);

int as_word(ivec4 bytes) { return bytes.x & 255 | (bytes.y & 255) << 8 | (bytes.z & 255) << 16 | bytes.w << 24; }

// What the offset has added to each column.
int surplus[4 * TILE_BLOCKS];

void start_steps() { UNROLL(n, 4 * TILE_BLOCKS) surplus[n] = 0; }

void finish_steps() { EACH_SUM sum[m][n] -= surplus[n]; }

void take_step(VEC4 x[DEPTH][TILE_ROWS], int group, int first_block, int depth, int count) {
  UNROLL(u, DEPTH) UNROLL(b, TILE_BLOCKS) {
    int block = min(first_block + b, BLOCKS - 1);
    ivec4 w = OR_NOTHING(u, count, read_bytes(group, block, depth + WITHIN(u, count), 0));
    UNROLL(n, 4) {
      surplus[4 * b + n] += byte_dot(w[n], as_word(ivec4(BYTE_OFFSET)), 0);
      UNROLL(m, TILE_ROWS) sum[m][4 * b + n] += byte_dot(w[n], as_word(x[u][m] + BYTE_OFFSET), 0);
    }
  }
}
)glsl"};

inline constexpr std::string_view product_step_halves_parameters[]{"read_w"};
inline constexpr file product_step_halves{"product_step_halves.glsl", product_step_halves_parameters, R"glsl(
// The steps of a product in float16, of which a GPU multiplies two at once.

// A float16 sum takes at most 16 terms. Then it moves into the float32 one.
f16vec2 recent[TILE_ROWS][4 * TILE_BLOCKS];
int quads_taken;

void start_steps() {
  EACH_SUM recent[m][n] = f16vec2(0);
  quads_taken = 0;
}

void finish_steps() { EACH_SUM sum[m][n] += float(recent[m][n].x) + float(recent[m][n].y); }

void take_step(VEC4 x[DEPTH][TILE_ROWS], int group, int first_block, int depth, int count) {
  UNROLL(u, DEPTH) UNROLL(n, 4 * TILE_BLOCKS) {
    int block = min(first_block + n / 4, BLOCKS - 1);
    f16vec4 w = f16vec4(OR_NOTHING(u, count, read_w(group, block, depth + WITHIN(u, count), n % 4, 0)));
    UNROLL(m, TILE_ROWS)
      recent[m][n] = fma(f16vec2(x[u][m].xy), w.xy, fma(f16vec2(x[u][m].zw), w.zw, recent[m][n]));
  }
  quads_taken += DEPTH;
  if (quads_taken + DEPTH > 8) {
    finish_steps();
    start_steps();
  }
}
)glsl"};

inline constexpr std::string_view product_tile_parameters[]{"TILE_ROWS", "TILE_BLOCKS", "DEPTH", "BLOCKS", "IS_RAGGED"};
inline constexpr file product_tile{"product_tile.glsl", product_tile_parameters, R"glsl(
// The tile of a product. A file with a kind of step follows it, and then product.glsl.

// An invocation keeps TILE_ROWS rows by 4 * TILE_BLOCKS columns in registers. The sums are scalars:
// given vectors, LLVM puts off each sum until its neighbours' are due, and runs out of registers.
SCALAR sum[TILE_ROWS][4 * TILE_BLOCKS];
#define EACH_SUM UNROLL(m, TILE_ROWS) UNROLL(n, 4 * TILE_BLOCKS)

// A step takes DEPTH quads of inputs. Only the first `count` exist in the last of a ragged loop.
#define IS_BEYOND(u, count) (IS_RAGGED == 1 && u >= count)
#define OR_NOTHING(u, count, quad) mix(quad, VEC4(0), bvec4(IS_BEYOND(u, count)))
#define WITHIN(u, count) (IS_RAGGED == 1 ? min(u, count - 1) : u)
)glsl"};

inline constexpr std::string_view projection_parameters[]{"write_y"};
inline constexpr file projection{"projection.glsl", projection_parameters, R"glsl(
// Projects an LSTM's hidden state.

void run(int id) {
  int row = id / UNITS, unit = id % UNITS;
  SCALAR next = products(1, row, unit)[0];
  write_state(0, row, unit, next);
  write_y(TIME, row, unit, next);
}
)glsl"};

inline constexpr std::string_view real_functions_parameters[]{"REAL"};
inline constexpr file real_functions{"real_functions.glsl", real_functions_parameters, R"glsl(
REAL maximum(const REAL a, const REAL b) { return mix(a, b, a < b || is_nan(b)); }
REAL minimum(const REAL a, const REAL b) { return mix(a, b, b < a || is_nan(b)); }
REAL residual(const REAL a, const REAL b, const REAL c) {
  precise REAL b1 = upper_half(b), c1 = upper_half(c), b2 = b - b1, c2 = c - c1;
  precise REAL rest = (((a - b1 * c1) - b1 * c2) - b2 * c1) - b2 * c2;
  return rest;
}
REAL corrected(const REAL rough, const REAL a, const REAL rest, const REAL by) {
  precise REAL better = rough + rest / by;
  return abs(a) > 1e-24 && rest != 0.0 && is_finite(better) ? better : rough;
}
REAL quotient(const REAL a, const REAL b) {
  precise REAL scale = abs(b) > 1e30 ? 0.0625 : abs(b) < 1e-30 && abs(a) < 1e9 ? 4294967296.0 : 1.0;
  precise REAL top = hidden(a) * scale, bottom = hidden(b) * scale;
  precise REAL rough = top / bottom;
  return corrected(rough, top, residual(top, rough, bottom), bottom);
}
REAL square_root(const REAL x) {
  precise REAL rough = sqrt(x);
  return x < 0.0 ? not_a_number() : corrected(rough, x, residual(x, rough, rough), 2.0 * rough);
}
REAL hardswish(REAL x) { return quotient(x * clamp(x + 3.0, 0.0, 6.0), REAL(6)); }
#if ELEMENTARY
REAL sigmoid(REAL x) { return 1.0 / (1.0 + exponential(-x)); }
REAL hyperbolic_tangent(REAL x) {
  REAL e = expm1(-2.0 * abs(x));
  return with_sign(e / (e + 2.0), x);
}
REAL gelu_tanh(REAL x) {
  return x * sigmoid(REAL(1.5957691216057308lf) * (x + REAL(0.044715lf) * x * x * x));
}
REAL power(REAL x, REAL y) {
  bool whole = y == trunc(y);
  if (whole && abs(y) < (abs(x) == 2.0 ? 2048.0 : 32.0)) {
    REAL product = 1.0, square = y < 0.0 ? quotient(REAL(1), x) : x;
    UNROLL(bit, 11) {
      product = (int(abs(y)) >> bit & 1) == 1 ? product * square : product;
      square *= square;
    }
    return product;
  }
  if (x < 0.0 && is_finite(x) && !whole) return not_a_number();
  if (x == 1.0) return x;
  REAL size = x == -1.0 ? 1.0 : exponential(y * logarithm(abs(x)));
  return sign_bit(x) && whole && fract(0.5 * y) == 0.5 ? -size : size;
}
REAL floor_remainder(REAL a, REAL b) {
  REAL rest = fmod(a, b);
  return rest != 0.0 && (rest < 0.0) != (b < 0.0) ? rest + b : rest;
}
REAL floor_quotient(REAL a, REAL b) {
  if (b == 0.0) return quotient(a, b);
  REAL rest = fmod(a, b);
  REAL ratio = roundEven(quotient(a - rest, b)) - REAL(rest != 0.0 && (rest < 0.0) != (b < 0.0));
  return ratio == 0.0 ? with_sign(REAL(0), a / b) : ratio;
}
#endif
)glsl"};

inline constexpr std::string_view reduce_parameters[]{"SCALAR", "IDENTITY", "IS_MEAN", "ADDS_FLOATS", "combine", "read_x", "write_y"};
inline constexpr file reduce{"reduce.glsl", reduce_parameters, R"glsl(
// Reduces each row.

void run(int id) {
  SCALAR total = IDENTITY;
#if ADDS_FLOATS
  SUM_MY_PART(SCALAR, total, i, read_x(LINE_OF(id), i))
#else
  FOR_MY_PART(i, total = combine(total, read_x(LINE_OF(id), i)))
#endif
  MERGE_LANES(total, combine)
#if IS_MEAN
  total = quotient(total, SCALAR(LENGTH));
#elif ADDS_FLOATS
  total = hidden(total); // An empty sum times infinity is NaN.
#endif
  if (LANE == 0 && !IS_REPEAT(id)) write_y(LINE_OF(id), total);
}
)glsl"};

inline constexpr std::string_view resize_parameters[]{"FROM", "TO", "INNER", "STEP", "MODE", "NEAREST", "LINEAR", "AREA", "COPIES", "ALIGNS_CORNERS", "ANTIALIAS", "SCALAR", "read_x", "write_y"};
inline constexpr file resize{"resize.glsl", resize_parameters, R"glsl(
// Resamples one axis.

#if !COPIES
SCALAR filter_weight(SCALAR offset) {
  SCALAR x = abs(offset), slope = ANTIALIAS == 1 ? -0.5 : -0.75;
  if (MODE == LINEAR) return max(1.0 - x, 0.0);
  if (x < 1.0) return ((slope + 2.0) * x - (slope + 3.0)) * x * x + 1.0;
  return x < 2.0 ? (((x - 5.0) * x + 8.0) * x - 4.0) * slope : 0.0;
}

// floor((i * FROM + extra) / TO), whose product may pass 32 bits.
int scaled(int i, int extra) {
  uvec2 product = long_add(long_mul(to_long(i), to_long(FROM)), to_long(extra));
  return int(unsigned_divide(product, to_long(TO)).x);
}
#endif

void run(int id) {
  int i = id / INNER % TO, line = id / INNER / TO * INNER + id % INNER;
  precise float position = float(i) * STEP, centre = (float(i) + 0.5) * STEP;
#if COPIES
  write_y(line, i, read_x(line, min(int(MODE == NEAREST ? position : centre), FROM - 1)));
#else
  precise float source = ALIGNS_CORNERS == 1 && ANTIALIAS == 0 ? position : centre - 0.5;
  int reach = MODE == LINEAR ? 1 : 2;
  int first = int(floor(source)) + 1 - reach, last = first + 2 * reach;
  float width = 1.0;
  if (MODE == AREA) {
    first = scaled(i, 0);
    last = scaled(i + 1, TO - 1);
  } else if (ANTIALIAS == 1 && FROM != TO) {
    width = max(STEP, 1.0);
    first = max(int(centre - float(reach) * width + 0.5), 0);
    last = min(int(centre + float(reach) * width + 0.5), FROM);
  } else if ((MODE == LINEAR || ANTIALIAS == 1) && FROM == TO) {
    source = float(i);
    first = i;
    last = i + 1;
  }
  SCALAR total = 0.0, weights = 0.0;
  for (int k = first; k < last; ++k) {
    SCALAR weight = MODE == AREA ? SCALAR(1) : filter_weight((SCALAR(k) - source) / width);
    total += weight * read_x(line, clamp(k, 0, FROM - 1));
    weights += weight;
  }
  write_y(line, i, (MODE == AREA || ANTIALIAS == 1) && weights != 0.0 ? quotient(total, weights) : total);
#endif
}
)glsl"};

inline constexpr std::string_view scan_parameters[]{"LENGTH", "PIECE", "SCALAR", "IDENTITY", "COMPENSATES", "combine", "read_x", "read_y", "write_y"};
inline constexpr file scan{"scan.glsl", scan_parameters, R"glsl(
// One piece of the running totals of each line.

void run(int line) {
  int first = iteration * PIECE;
  SCALAR total = first == 0 ? IDENTITY : read_y(line, first - 1), lost = IDENTITY;
  for (int i = first; i < min(LENGTH, first + PIECE); ++i) {
#if COMPENSATES
    ACCUMULATE(float, total, lost, read_x(line, i));
#else
    total = combine(total, read_x(line, i));
#endif
    write_y(line, i, total);
  }
}
)glsl"};

inline constexpr std::string_view scatter_parameters[]{"LENGTH", "PIECE", "EXTENT", "START", "IS_INDEXED", "write_y", "COMBINES", "SAVES", "RESTORES"};
inline constexpr file scatter{"scatter.glsl", scatter_parameters, R"glsl(
// One piece of a scatter, or of a write without indices, into a tensor that holds the old elements.

// One invocation makes all the writes to a line, in order, so the result needs no atomics.
void run(int line) {
  for (int turn = iteration * PIECE; turn < min(LENGTH, (iteration + 1) * PIECE); ++turn) {
    int i = RESTORES == 1 ? LENGTH - 1 - turn : turn, to = 0;
#if IS_INDEXED
    to = checked_position(AS_LONG(read_index(line, i)), EXTENT);
#endif
#if SAVES
    write_saved(line, i, read_y(START, line, to));
#endif
#if RESTORES
    write_y(START, line, to, read_saved(line, i));
#elif COMBINES
    write_y(START, line, to, combine(read_y(START, line, to), read_source(line, i)));
#else
    write_y(START, line, to, read_source(line, i));
#endif
  }
}
)glsl"};

inline constexpr std::string_view shared_rows_parameters[]{"LINES", "LENGTH", "LANES", "DEPTH", "SPAN", "PARTIAL"};
inline constexpr file shared_rows{"shared_rows.glsl", shared_rows_parameters, R"glsl(

// LANES invocations share a line. The last workgroup repeats the last line, to reach the barriers.
#define LINE_OF(id) min(id / LANES, LINES - 1)
#define IS_REPEAT(id) (id / LANES >= LINES)
#define LANE (int(gl_LocalInvocationID.x) % LANES)

#define FOR_MY_PART(i, statement)                             \
  for (int base = LANE; base < LENGTH; base += LANES * DEPTH) \
    UNROLL(u, DEPTH) {                                        \
      int i = base + u * LANES;                               \
      if (u == 0 || i < LENGTH) { statement; }                \
    }

#define SUM_MY_PART(type, total, i, term)                      \
  {                                                            \
    type lost = type(0);                                       \
    FOR_MY_PART(i, ACCUMULATE(type, total, lost, term))        \
  }

#if SPAN == 1
#define MERGE_IN_SUBGROUP(mine, merge)
#else
#define EXCHANGED subgroupShuffleXor
#define MERGE_IN_SUBGROUP(mine, merge) \
  UNROLL(level, findMSB(SPAN)) mine = merge(mine, EXCHANGED(mine, 1 << level));
#endif

#if LANES == SPAN
#define MERGE_LANES MERGE_IN_SUBGROUP
#else
shared PARTIAL partials[WORKGROUP];
#define MERGE_LANES(mine, merge)                                       \
  MERGE_IN_SUBGROUP(mine, merge)                                       \
  UNROLL(level, findMSB(LANES / SPAN)) {                               \
    partials[gl_LocalInvocationIndex] = mine;                          \
    barrier();                                                         \
    mine = merge(partials[gl_LocalInvocationIndex & ~(SPAN << level)], \
                 partials[gl_LocalInvocationIndex | SPAN << level]);   \
    barrier();                                                         \
  }
#endif
)glsl"};

inline constexpr std::string_view softmax_parameters[]{"SCALAR", "IS_LOG", "IS_SAFE", "combine", "read_x", "write_y"};
inline constexpr file softmax{"softmax.glsl", softmax_parameters, R"glsl(
// The softmax of each row, or its logarithm.

void run(int id) {
  int line = LINE_OF(id);
  SCALAR top = -infinity(), total = 0.0;
  FOR_MY_PART(i, top = maximum(top, read_x(line, i)))
  MERGE_LANES(top, maximum)
  SUM_MY_PART(SCALAR, total, i, exponential(read_x(line, i) - top))
  MERGE_LANES(total, combine)
  if (IS_REPEAT(id)) return;
#if IS_LOG
  SCALAR shift = logarithm(total);
  FOR_MY_PART(i, write_y(line, i, read_x(line, i) - top - shift))
#else
  bool is_empty = IS_SAFE == 1 && top == -infinity();
  FOR_MY_PART(i, write_y(line, i, is_empty ? 0.0 : quotient(exponential(read_x(line, i) - top), total)))
#endif
}
)glsl"};

inline constexpr std::string_view state_product_parameters[]{"SCALAR", "VEC4", "VEC4S", "UNITS", "PRODUCTS", "read_quad", "read_w", "write_state", "STEPS", "REVERSE"};
inline constexpr file state_product{"state_product.glsl", state_product_parameters, R"glsl(
// Multiplies a recurrent state by packed weights.

#define TIME (REVERSE == 1 ? STEPS - 1 - iteration : iteration)

// A plane's row times the weights of the columns `first`, `first + UNITS` and so on.
SCALAR[PRODUCTS] products(int plane, int row, int first) {
  SCALAR sums[PRODUCTS];
  UNROLL(g, PRODUCTS) sums[g] = 0.0;
  for (int quad = 0; quad < VEC4S; ++quad) {
    VEC4 h = read_quad(plane, row, quad);
    UNROLL(g, PRODUCTS) {
      int column = first + g * UNITS;
      sums[g] += dot(h, read_w(column >> 2, quad, column & 3, 0));
    }
  }
  return sums;
}
)glsl"};

inline constexpr std::string_view stream_product_parameters[]{"BLOCKS", "STEPS", "BITS", "read_texel", "FLIP", "OFFSET", "SCALE_STEPS", "SCALE_BITS", "HAS_ZERO_POINTS"};
inline constexpr file stream_product{"stream_product.glsl", stream_product_parameters, R"glsl(
// A matrix times one vector or a few, on a CPU. Its weights are one stream from memory.

// A workgroup is eight lanes, and each makes two blocks. In a step, a block has BITS texels.
#define LANE int(gl_SubgroupInvocationID)
#define SCALES ((STEPS + SCALE_STEPS - 1) / SCALE_STEPS)

float sum[8], part[8], inputs_total;

// An integer stays where it is within its half of the word, and its input is so much smaller.
float place_of(int i) { return BITS > 8 ? 1.0 : 1.0 / float(1 << i * BITS % 16); }

float weight_of(ivec4 texel, int i) {
  int word = texel[i * BITS / 32 % 4], shift = i * BITS % 32;
#if BITS == 32
  return intBitsToFloat(word);
#elif BITS == 16
  return unpackHalf2x16(uint(word))[shift / 16];
#else
  word ^= FLIP;
  return float((shift < 16 ? word : word >> 16) & (1 << BITS) - 1 << shift % 16);
#endif
}

void take_step(int row, int tile, int step) {
  // A fetch is a call that spills every register, so all come before the arithmetic.
  ivec4 w[2][BITS];
  int first = (tile * STEPS + step) * 16 * BITS + 2 * LANE;
  UNROLL(t, BITS) UNROLL(b, 2) w[b][t] = read_texel(first + 16 * t + b);
  vec4 mine = input_at(0, row, 0, 8 * step + LANE);
  inputs_total += (mine.x + mine.y) + (mine.z + mine.w);
  UNROLL(c, 4) mine[c] *= place_of(c);
  UNROLL(quad, 8) UNROLL(c, 4) {
    float x = subgroupShuffle(mine[c], quad);
    UNROLL(n, 8) {
      int i = 16 * quad + 4 * (n & 3) + c;
      part[n] += weight_of(w[n >> 2][i * BITS / 128], i) * x;
    }
  }
}

// `owner` counts the lane's eight scales.
void add_parts(int owner) {
  float scale[8], zero[8];
  UNROLL(n, 8) scale[n] = 1.0, zero[n] = float(OFFSET);
#if SCALE_BITS == 16
  ivec4 halves = read_texel(FIRST_SCALE + owner);
  UNROLL(n, 8) scale[n] = unpackHalf2x16(uint(halves[n >> 1]))[n & 1];
#elif SCALE_BITS == 32
  UNROLL(b, 2) {
    vec4 four = intBitsToFloat(read_texel(FIRST_SCALE + 2 * owner + b));
    UNROLL(n, 4) scale[4 * b + n] = four[n];
  }
#endif
#if HAS_ZERO_POINTS
  ivec4 bytes = read_texel(FIRST_ZERO_POINT + (owner >> 1));
  ivec2 own = (owner & 1) == 0 ? bytes.xy : bytes.zw;
  UNROLL(n, 8) zero[n] += float(bitfieldExtract(own[n >> 2], 8 * (n & 3), 8));
#endif
#if BITS <= 8
  UNROLL(level, 3) inputs_total += subgroupShuffleXor(inputs_total, 1 << level);
  UNROLL(n, 8) part[n] -= zero[n] * inputs_total;
#endif
  UNROLL(n, 8) sum[n] += scale[n] * part[n];
}

void run(int id) {
  int row = (id >> 3) % ROWS, tile = (id >> 3) / ROWS;
  UNROLL(n, 8) sum[n] = 0.0;
  [[dont_unroll]] for (int scale = 0; scale < SCALES; ++scale) {
    inputs_total = 0.0;
    UNROLL(n, 8) part[n] = 0.0;
#if SCALE_STEPS == 1
    take_step(row, tile, scale);
#else
    [[dont_unroll]] for (int step = scale * SCALE_STEPS; step < min(STEPS, (scale + 1) * SCALE_STEPS); ++step)
      take_step(row, tile, step);
#endif
    add_parts((tile * SCALES + scale) * 8 + LANE);
  }
  UNROLL(b, 2) {
    int block = 16 * tile + 2 * LANE + b;
    vec4 y = vec4(sum[4 * b], sum[4 * b + 1], sum[4 * b + 2], sum[4 * b + 3]);
    if (block < BLOCKS) write_y(0, row, 0, block, bounded(y + bias_of(0, block)));
  }
}
)glsl"};

inline constexpr std::string_view vector_product_parameters[]{"BLOCKS", "read_w"};
inline constexpr file vector_product{"vector_product.glsl", vector_product_parameters, R"glsl(
// A matrix times one vector.

// A line is four outputs. Its lanes take neighbouring blocks of weights.
VEC4 add(VEC4 a, VEC4 b) { return a + b; }

VEC4 product(int group, int block, int quad) {
  VEC4 x = input_at(group, 0, 0, quad), y;
  UNROLL(n, 4) {
    VEC4 terms = x * (read_w(group, block, quad, n, 0) - WEIGHT_ZERO);
    y[n] = terms.x + terms.y + terms.z + terms.w;
  }
  return y;
}

void run(int id) {
  int group = LINE_OF(id) / BLOCKS, block = LINE_OF(id) % BLOCKS;
  VEC4 total = VEC4(0);
  SUM_MY_PART(VEC4, total, quad, product(group, block, quad))
  MERGE_LANES(total, add)
  if (LANE == 0 && !IS_REPEAT(id))
    write_y(group, 0, 0, block, bounded(total + bias_of(group, block)));
}
)glsl"};

inline constexpr std::string_view window_parameters[]{"INPUT", "OUTPUT", "KERNEL", "STRIDE", "DILATION", "PADDING", "TAPS", "PIXELS", "IS_PADDED", "IS_TRANSPOSED"};
inline constexpr file window{"window.glsl", window_parameters, R"glsl(
// Finds the input pixel under a tap of a window.

ivec3 coordinates(int i, ivec3 size) {
  uint rows = size.x == 1 && size.y == 1 ? 0u : uint(i) / uint(size.z);
  uint planes = size.x == 1 ? 0u : rows / uint(size.y);
  return ivec3(planes, rows - planes * uint(size.y), uint(i) - rows * uint(size.z));
}

// The input pixel that a tap gives to an output pixel, or -1 if there is none.
int source_of(ivec3 pixel, int tap) {
  ivec3 reach = coordinates(tap, KERNEL) * DILATION - PADDING;
#if IS_TRANSPOSED
  uvec3 at = uvec3(pixel - reach) / uvec3(STRIDE);
  bool is_met = ivec3(at) * STRIDE == pixel - reach && all(greaterThanEqual(pixel, reach));
#else
  uvec3 at = uvec3(pixel * STRIDE + reach);
  bool is_met = true;
#endif
  bool is_inside = IS_PADDED == 0 || all(lessThan(at, uvec3(INPUT)));
  return mix(-1, (int(at.x) * INPUT.y + int(at.y)) * INPUT.z + int(at.z), is_met && is_inside);
}
)glsl"};

inline constexpr file winograd_input{"winograd_input.glsl", {}, R"glsl(
// From 6x6 pixels to 36 points.

vec4[6] transform(vec4 x[6]) {
  vec4 even_a = x[4] - B * B * x[2], odd_a = A * (x[3] - B * B * x[1]);
  vec4 even_b = x[4] - A * A * x[2], odd_b = B * (x[3] - A * A * x[1]);
  return vec4[6](even_a - A * A * (x[2] - B * B * x[0]), even_a + odd_a, even_a - odd_a,
                 even_b + odd_b, even_b - odd_b, x[5] - B * B * x[3] - A * odd_a);
}

void run(int id) {
  Tile tile = tile_of(id);
  vec4 rows[6][6], line[6];
  UNROLL(r, 6) {
    UNROLL(c, 6) {
      int source = source_of(tile.at, 6 * r + c);
      line[c] = mix(read_x(0, tile.image, max(source, 0), tile.quad), vec4(0), bvec4(source < 0));
    }
    rows[r] = transform(line);
  }
  UNROLL(c, 6) {
    UNROLL(r, 6) line[r] = rows[r][c];
    line = transform(line);
    UNROLL(r, 6) write_y(6 * r + c, tile.image, tile.number, tile.quad, line[r]);
  }
}
)glsl"};

inline constexpr std::string_view winograd_output_parameters[]{"bias_of"};
inline constexpr file winograd_output{"winograd_output.glsl", winograd_output_parameters, R"glsl(
// From 36 points to 4x4 pixels.

vec4[4] transform(vec4 x[6]) {
  vec4 even_a = x[1] + x[2], odd_a = x[1] - x[2], even_b = x[3] + x[4], odd_b = x[3] - x[4];
  return vec4[4](x[0] + even_a + even_b, A * odd_a + B * odd_b, A * A * even_a + B * B * even_b,
                 A * A * A * odd_a + B * B * B * odd_b + x[5]);
}

void run(int id) {
  Tile tile = tile_of(id);
  vec4 columns[6][4], line[6], y[4][4], bias = bias_of(0, tile.quad);
  UNROLL(c, 6) {
    UNROLL(r, 6) line[r] = read_x(6 * r + c, tile.image, tile.number, tile.quad);
    columns[c] = transform(line);
  }
  UNROLL(r, 4) {
    UNROLL(c, 6) line[c] = columns[c][r];
    y[r] = transform(line);
  }
  // The rows move up in turn, so that what is fused into write_y is compiled four times and not 16.
  int top = 4 * tile.at.y, left = 4 * tile.at.z;
  [[dont_unroll]] for (int row = top; row < min(top + 4, INPUT.y); ++row) {
    UNROLL(c, 4) if (left + c < INPUT.z)
      write_y(0, tile.image, row * INPUT.z + left + c, tile.quad, y[0][c] + bias);
    UNROLL(r, 3) y[r] = y[r + 1];
  }
}
)glsl"};

inline constexpr std::string_view winograd_tiles_parameters[]{"A", "B", "IMAGES", "VEC4S", "read_x", "write_y"};
inline constexpr file winograd_tiles{"winograd_tiles.glsl", winograd_tiles_parameters, R"glsl(
// What both of Winograd's transforms share. An invocation takes four channels of one tile.

struct Tile { int image, quad, number; ivec3 at; };

Tile tile_of(int id) {
  uint plane = uint(id) / uint(PIXELS), image = IMAGES == 1 ? 0u : plane / uint(VEC4S);
  int number = id - int(plane) * PIXELS;
  return Tile(int(image), int(plane) - int(image) * VEC4S, number, coordinates(number, OUTPUT));
}
)glsl"};

}
// clang-format on
