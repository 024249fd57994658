// A matrix times one vector or a few, on a CPU. Its weights are one stream from memory.
// @uses product_input
// @param BLOCKS STEPS: The fours of outputs, and the steps of 32 inputs.
// @param BITS read_texel: A weight has BITS.
// @param FLIP OFFSET: An integer weight is its bits, xor FLIP, less OFFSET.
// @param SCALE_STEPS SCALE_BITS HAS_ZERO_POINTS: So many steps share a scale. It has 0 bits if absent.
// @optional FIRST_SCALE FIRST_ZERO_POINT: In texels.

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
