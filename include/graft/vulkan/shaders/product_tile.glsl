// The tile of a product. A file with a kind of step follows it, and then product.glsl.
// @uses product_input
// @param TILE_ROWS TILE_BLOCKS DEPTH BLOCKS: A block is four columns, and there are BLOCKS in all.
// @param IS_RAGGED: Whether DEPTH does not divide the number of quads of inputs.

// An invocation keeps TILE_ROWS rows by 4 * TILE_BLOCKS columns in registers. The sums are scalars:
// given vectors, LLVM puts off each sum until its neighbours' are due, and runs out of registers.
SCALAR sum[TILE_ROWS][4 * TILE_BLOCKS];
#define EACH_SUM UNROLL(m, TILE_ROWS) UNROLL(n, 4 * TILE_BLOCKS)

// A step takes DEPTH quads of inputs. Only the first `count` exist in the last of a ragged loop.
#define IS_BEYOND(u, count) (IS_RAGGED == 1 && u >= count)
#define OR_NOTHING(u, count, quad) mix(quad, VEC4(0), bvec4(IS_BEYOND(u, count)))
#define WITHIN(u, count) (IS_RAGGED == 1 ? min(u, count - 1) : u)
