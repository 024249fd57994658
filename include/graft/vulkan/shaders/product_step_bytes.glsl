// The steps of a product of bytes, by the instruction that multiplies and adds four at once.
// @uses product_tile
// @param read_bytes: The four int8 weights of each of a block's columns, as a word.
// @param BYTE_OFFSET IS_SIGNED: What makes a byte of an input that has lost its zero point, and of which kind.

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
