/* y = a * x + y through the C API, on $KILN_DEVICE or else the best device. */
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>

static const char saxpy_cl[] =
    "kernel void saxpy(float a, global const float* x, global float* y) {\n"
    "  size_t i = get_global_id(0);\n"
    "  y[i] += a * x[i];\n"
    "}\n";

static void check(kiln_status status) {
  if (status == KILN_OK) return;
  fprintf(stderr, "%s: %s\n", kiln_status_name(status), kiln_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  enum { n = 1024 };
  const float a = 2;
  float xs[n], ys[n];
  for (int i = 0; i < n; ++i) xs[i] = ys[i] = (float)i;

  kiln_device* device;
  kiln_source* source;
  kiln_program* program;
  kiln_kernel* saxpy;
  check(kiln_device_open(NULL, &device));
  check(kiln_source_create(&source));
  check(kiln_source_add_string(source, "saxpy.cl", saxpy_cl));
  check(kiln_program_build(device, source, &program));
  check(kiln_program_kernel_by_name(program, "saxpy", &saxpy));

  kiln_buffer *x, *y;
  kiln_queue* queue;
  check(kiln_buffer_upload(device, KILN_F32, n, xs, &x));
  check(kiln_buffer_upload(device, KILN_F32, n, ys, &y));
  check(kiln_queue_get_default(device, &queue));
  const kiln_range range = {.dimensions = 1, .global = {n}};
  const kiln_argument arguments[] = {kiln_argument_value(KILN_F32, 1, &a), kiln_argument_buffer(x),
                                     kiln_argument_buffer(y)};
  check(kiln_queue_launch(queue, saxpy, &range, arguments, 3));
  check(kiln_buffer_read(y, 0, n, ys));

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += ys[i] != (a + 1) * xs[i];
  const kiln_device_info* info;
  check(kiln_device_get_info(device, &info));
  printf("%s (%s): %d of %d results are right\n", info->selector, info->name, n - wrong, n);

  kiln_queue_release(queue);
  kiln_buffer_release(y);
  kiln_buffer_release(x);
  kiln_kernel_release(saxpy);
  kiln_program_release(program);
  kiln_source_release(source);
  kiln_device_release(device);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
