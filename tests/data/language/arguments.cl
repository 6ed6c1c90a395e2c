// Kernels that copy their arguments out.
typedef struct { int values[250]; } Kilobyte;
typedef struct { char tag; long count; short pair[2]; float4 colour; } Mixed;
typedef union { uint bits; float real; } Pun;
typedef float real;
typedef real real4 __attribute__((ext_vector_type(4)));

kernel void kilobyte(global int* out, int first, Kilobyte block, int last, int scribble) {
  const int i = get_global_id(0);
  if (scribble) block.values[(i + 1) % 250] = -1;  // Each work-item has its own copy.
  out[i] = block.values[i] + first + last;
}

kernel void every_kind(global long* out, char a, ushort b, long c, real d, char3 e, Mixed f, Pun g,
                       real4 h, uchar i, float3 j, short16 k, global const int* absent) {
  const long values[] = {a,     b,       c,         d,          e.x,    e.z, f.tag, f.count,
                         f.pair[1], f.colour.w, g.real, h.y, i,      j.z, k.sf,  absent == 0};
  for (int n = 0; n < 16; ++n) out[n] = values[n];
}

kernel void local_blocks(global int* out, local char* bytes, local int4* quads, constant int* table,
                         local long* longs) {
  local short own[8];
  const int i = get_local_id(0), j = 7 - i;
  own[i] = 1000 * i;
  bytes[i] = i;
  quads[i] = (int4)(10 * i);
  longs[i] = 100 * i;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = own[j] + bytes[j] + quads[j].w + longs[j] + table[j];
}
