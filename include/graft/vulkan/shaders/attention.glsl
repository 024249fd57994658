// Attention, with the softmax kept up to date key by key. An invocation takes one query.
// @param SCALAR VEC4 read_q read_k read_v write_y SCALE IS_CAUSAL SHUFFLES
// @param QUERIES KEYS ROWS: Of one head. ROWS is QUERIES, rounded up to a subgroup if it shuffles.
// @param KEY_VEC4S VALUE_VEC4S: The width of a head, in fours.
// @param MASKED LOWEST: A score after the mask, and the lowest finite number.

#if SHUFFLES
// Eight queries of one head go through the keys in step. Each fetches an eighth, for all of them.
#define LAST_ROW(row) (row | 7)
#define FETCH(to, read, quads)                                                          \
  UNROLL(part, (quads + 7) / 8) {                                                       \
    VEC4 mine = read(head, key, min(8 * part + int(gl_SubgroupInvocationID), quads - 1)); \
    UNROLL(e, min(8, quads - 8 * part)) to[8 * part + e] = subgroupShuffle(mine, e);    \
  }
#else
#define LAST_ROW(row) row
#define FETCH(to, read, quads) UNROLL(e, quads) to[e] = read(head, key, e);
#endif

void run(int id) {
  int head = id / ROWS, row = min(id % ROWS, QUERIES - 1);
  VEC4 q[KEY_VEC4S], k[KEY_VEC4S], v[VALUE_VEC4S], sum[VALUE_VEC4S];
  UNROLL(e, KEY_VEC4S) q[e] = read_q(head, row, e);
  UNROLL(e, VALUE_VEC4S) sum[e] = VEC4(0);

  // The lowest finite number, so that leading keys with a score of -inf get a weight of 0.
  SCALAR top = LOWEST, total = 0.0;
  for (int key = 0; key < (IS_CAUSAL == 1 ? min(KEYS, LAST_ROW(row) + 1) : KEYS); ++key) {
    VEC4 products = VEC4(0);
    FETCH(k, read_k, KEY_VEC4S)
    UNROLL(e, KEY_VEC4S) products += q[e] * k[e];
    SCALAR product = products.x + products.y + products.z + products.w;
    bool is_hidden = IS_CAUSAL == 1 && SHUFFLES == 1 && key > row;
    SCALAR score = mix(MASKED(product * SCALE, head, row, key), SCALAR(-infinity()), is_hidden);
    bool is_top = score > top;
    SCALAR ratio = exponential(is_top ? top - score : score - top);
    SCALAR kept = is_top ? ratio : SCALAR(1), weight = is_top ? SCALAR(1) : ratio;
    top = is_top ? score : top;
    total = total * kept + weight;
    FETCH(v, read_v, VALUE_VEC4S)
    UNROLL(e, VALUE_VEC4S) sum[e] = sum[e] * kept + weight * mix(v[e], VEC4(0), bvec4(is_hidden));
  }
  if (id % ROWS >= QUERIES) return;
  UNROLL(e, VALUE_VEC4S) write_y(head, row, e, total == 0.0 ? VEC4(0) : sum[e] / total);
}
