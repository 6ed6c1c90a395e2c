/* The examples of the C API's page, on the kernel in heat.cl. Each checks its own answer. */
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(kiln_status status) {
  if (status == KILN_OK) return;
  fprintf(stderr, "%s: %s\n", kiln_status_name(status), kiln_last_error());
  exit(EXIT_FAILURE);
}

static void require(int holds, const char* what) {
  if (!holds) check(kiln_fail(KILN_EXECUTION_FAILED, what));
}

typedef struct Ring {
  uint32_t cells;
  kiln_kernel* diffuse;
  kiln_buffer *now, *next;
} Ring;

static kiln_status step(void* user, const kiln_queue* queue) {
  const Ring* ring = user;
  const kiln_range range = {.dimensions = 1, .global = {ring->cells}};
  const kiln_argument arguments[] = {kiln_argument_buffer(ring->now),
                                     kiln_argument_buffer(ring->next),
                                     kiln_argument_value(KILN_U32, 1, &ring->cells)};
  return kiln_queue_launch(queue, ring->diffuse, &range, arguments, 3);
}

static void count_ours(void* user, kiln_log_level level, const char* message) {
  *(int*)user += level == KILN_LOG_INFO && strcmp(message, "from the tour") == 0;
}

static void logs(void) {
  int ours = 0;
  check(kiln_log_set_callback(count_ours, &ours));
  check(kiln_log_set_level(KILN_LOG_INFO));
  check(kiln_log_write(KILN_LOG_INFO, "from the tour"));
  check(kiln_log_set_level(KILN_LOG_WARNING));
  check(kiln_log_write(KILN_LOG_INFO, "from the tour"));
  check(kiln_log_set_callback(NULL, NULL));
  require(ours == 1, "wrong log");
}

static void describe(const kiln_source* source) {
  kiln_source_info* info;
  check(kiln_source_describe(source, &info));
  printf("%s is .%s\n", info->name, info->language);
  kiln_free(info);
}

int main(void) {
  logs();
  check(kiln_trace_start("tour.json"));

  Ring ring = {.cells = 4096};
  kiln_device* device;
  kiln_queue* queue;
  kiln_source* source;
  kiln_program* program;
  check(kiln_device_open(NULL, &device));
  check(kiln_queue_get_default(device, &queue));
  check(kiln_source_create(&source));
  check(kiln_source_add_file(source, "heat.cl"));
  check(kiln_program_build(device, source, &program));
  check(kiln_program_kernel_by_name(program, "diffuse", &ring.diffuse));
  check(kiln_buffer_zeros(device, KILN_F32, ring.cells, &ring.now));
  check(kiln_buffer_zeros(device, KILN_F32, ring.cells, &ring.next));
  describe(source);

  float heat = 1;
  double seconds;
  kiln_recording* recording;
  kiln_event *start, *end;
  check(kiln_buffer_write(ring.now, 0, 1, &heat));
  check(kiln_recording_create(device, step, &ring, &recording));
  check(kiln_queue_mark(queue, &start));
  for (int i = 0; i < 4; ++i) {
    check(kiln_queue_replay(queue, recording, 1));
    check(kiln_recording_swap_buffers(recording, ring.now, ring.next));
  }
  check(kiln_queue_read(queue, ring.now, 0, 1, &heat));
  check(kiln_queue_mark(queue, &end));
  check(kiln_event_elapsed(start, end, &seconds));
  printf("%g is left after four steps\n", heat);
  require(heat == 70.0f / 256 && seconds >= 0, "wrong heat or time");

  check(kiln_trace_stop());
  kiln_event_release(end);
  kiln_event_release(start);
  kiln_recording_release(recording);
  kiln_buffer_release(ring.next);
  kiln_buffer_release(ring.now);
  kiln_kernel_release(ring.diffuse);
  kiln_program_release(program);
  kiln_source_release(source);
  kiln_queue_release(queue);
  kiln_device_release(device);
  return EXIT_SUCCESS;
}
