/* The backend `plain`: the required entries of the ABI and no others, in C99, with no driver.
 *
 * Its language, also `plain`, has one statement: a line `kernel NAME FACTOR` declares
 * NAME(int* data, int add), which sets data[i] = data[i] * FACTOR + add for each work-item.
 * `#define NAME NUMBER` lets a FACTOR be NAME, and any other line is ignored. */
#include <kiln/backend/abi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { memory_size = 64 << 20, line_limit = 256 };

struct kiln_abi_device {
  uint64_t used;
};
struct kiln_abi_buffer {
  kiln_abi_device* device;
  uint64_t size;
  char bytes[];
};
struct kiln_abi_kernel {
  unsigned factor;
};

static const kiln_abi_host* host;

static kiln_abi_text text(const char* string) { return (kiln_abi_text){string, strlen(string)}; }

static kiln_abi_status fail(kiln_abi_status status, const char* message) {
  host->set_error(text(message));
  return status;
}

static kiln_abi_status start(const kiln_abi_host* services, kiln_abi_backend** backend) {
  host = services;
  *backend = NULL;
  return KILN_ABI_OK;
}

static kiln_abi_status list_devices(kiln_abi_backend* backend, const kiln_abi_device_sink* sink) {
  (void)backend;
  kiln_abi_device_info info = {.size = sizeof info,
                               .name = text("Plain device"),
                               .driver = text("none"),
                               .target = text("plain"),
                               .languages = text("plain"),
                               .type = KILN_ABI_DEVICE_OTHER,
                               .max_group_size = 256,
                               .max_group_extent = {256, 256, 64},
                               .view_alignment = 4,
                               .memory = memory_size,
                               .max_allocation = memory_size};
  sink->add(sink->context, &info);
  sink->add(sink->context, &info);
  return KILN_ABI_OK;
}

static void add_kernel(const kiln_abi_binary_sink* sink, const char* name, const char* factor) {
  const kiln_abi_parameter data = {sizeof data,
                                   text("data"),
                                   text("int*"),
                                   KILN_ABI_PARAMETER_BUFFER,
                                   KILN_ABI_SCALAR_I32,
                                   1,
                                   4};
  const kiln_abi_parameter add = {
      sizeof add, text("add"), text("int"), KILN_ABI_PARAMETER_VALUE, KILN_ABI_SCALAR_I32, 1, 4};
  const kiln_abi_parameter* parameters[] = {&data, &add};
  const kiln_abi_kernel_info info = {.size = sizeof info,
                                     .name = text(name),
                                     .symbol = text(name),
                                     .data = text(factor),
                                     .parameters = parameters,
                                     .parameter_count = 2};
  sink->add_kernel(sink->context, &info);
}

static kiln_abi_status compile(kiln_abi_backend* backend, kiln_abi_device* device,
                               kiln_abi_text target, const kiln_abi_snapshot* snapshot,
                               const kiln_abi_binary_sink* sink) {
  (void)backend, (void)device, (void)target;
  char macro[line_limit] = "";
  char macro_value[line_limit] = "";
  const kiln_abi_text source = snapshot->text;
  for (size_t at = 0, end = 0; at < source.length; at = ++end) {
    while (end < source.length && source.data[end] != '\n') ++end;
    char line[line_limit];
    char name[line_limit];
    char factor[line_limit];
    snprintf(line, sizeof line, "%.*s", (int)(end - at), source.data + at);
    if (sscanf(line, "#define %255s %255s", macro, macro_value) > 0) continue;
    if (sscanf(line, "kernel %255s %255s", name, factor) != 2) continue;
    const char* number = strcmp(factor, macro) == 0 ? macro_value : factor;
    if (strspn(number, "0123456789") != strlen(number)) return fail(KILN_ABI_BUILD_FAILED, line);
    add_kernel(sink, name, number);
  }
  sink->set_image(sink->context, text("plain"), text(""));
  return KILN_ABI_OK;
}

static kiln_abi_status device_open(kiln_abi_backend* backend, uint32_t index,
                                   kiln_abi_device** device) {
  (void)backend, (void)index;
  *device = calloc(1, sizeof **device);
  return KILN_ABI_OK;
}

static void device_close(kiln_abi_device* device) { free(device); }

static kiln_abi_status program_load(kiln_abi_device* device, kiln_abi_text image,
                                    kiln_abi_program** program) {
  (void)device, (void)image;
  *program = malloc(1);
  return KILN_ABI_OK;
}

static void program_destroy(kiln_abi_program* program) { free(program); }

static kiln_abi_status kernel_create(kiln_abi_program* program, const kiln_abi_kernel_info* info,
                                     kiln_abi_kernel** kernel, uint32_t* max_group_size) {
  (void)program;
  *kernel = calloc(1, sizeof **kernel);
  for (size_t i = 0; i < info->data.length; ++i) {
    (*kernel)->factor = (*kernel)->factor * 10 + (unsigned)(info->data.data[i] - '0');
  }
  *max_group_size = 256;
  return KILN_ABI_OK;
}

static void kernel_destroy(kiln_abi_kernel* kernel) { free(kernel); }

static void buffer_destroy(kiln_abi_buffer* buffer) {
  __atomic_sub_fetch(&buffer->device->used, buffer->size, __ATOMIC_RELAXED);
  free(buffer);
}

static kiln_abi_status buffer_create(kiln_abi_device* device, uint64_t bytes,
                                     kiln_abi_buffer** buffer) {
  /* Half of the memory is taken by others, as on a shared GPU. */
  if (__atomic_add_fetch(&device->used, bytes, __ATOMIC_RELAXED) > memory_size / 2) {
    __atomic_sub_fetch(&device->used, bytes, __ATOMIC_RELAXED);
    return fail(KILN_ABI_OUT_OF_MEMORY, "the plain device is full");
  }
  *buffer = malloc(sizeof **buffer + bytes);
  (*buffer)->device = device;
  (*buffer)->size = bytes;
  return KILN_ABI_OK;
}

static kiln_abi_status queue_create(kiln_abi_device* device, kiln_abi_queue** queue) {
  (void)device;
  *queue = malloc(1);
  return KILN_ABI_OK;
}

static void queue_destroy(kiln_abi_queue* queue) { free(queue); }

static kiln_abi_status queue_launch(kiln_abi_queue* queue, const kiln_abi_launch* launch) {
  (void)queue;
  const kiln_abi_argument* data = &launch->arguments[0];
  const uint64_t count = launch->global[0] * launch->global[1] * launch->global[2];
  if (count > data->bytes / sizeof(int)) return fail(KILN_ABI_DEVICE_LOST, "out of bounds");
  unsigned add = 0;
  memcpy(&add, launch->arguments[1].value, sizeof add);
  unsigned* values = (unsigned*)(data->buffer->bytes + data->offset);
  for (uint64_t i = 0; i < count; ++i) values[i] = values[i] * launch->kernel->factor + add;
  return KILN_ABI_OK;
}

static kiln_abi_status queue_write(kiln_abi_queue* queue, kiln_abi_buffer* to, uint64_t offset,
                                   const void* from, uint64_t bytes) {
  (void)queue;
  memcpy(to->bytes + offset, from, bytes);
  return KILN_ABI_OK;
}

static kiln_abi_status queue_read(kiln_abi_queue* queue, kiln_abi_buffer* from, uint64_t offset,
                                  void* to, uint64_t bytes) {
  (void)queue;
  memcpy(to, from->bytes + offset, bytes);
  return KILN_ABI_OK;
}

static kiln_abi_status queue_copy(kiln_abi_queue* queue, kiln_abi_buffer* from,
                                  uint64_t from_offset, kiln_abi_buffer* to, uint64_t to_offset,
                                  uint64_t bytes) {
  return queue_write(queue, to, to_offset, from->bytes + from_offset, bytes);
}

static kiln_abi_status queue_fill(kiln_abi_queue* queue, kiln_abi_buffer* to, uint64_t offset,
                                  uint64_t bytes, uint32_t pattern, uint32_t width) {
  (void)queue;
  for (uint64_t at = 0; at < bytes; at += width) memcpy(to->bytes + offset + at, &pattern, width);
  return KILN_ABI_OK;
}

static kiln_abi_status queue_finish(kiln_abi_queue* queue) {
  (void)queue;
  return KILN_ABI_OK;
}

const kiln_abi_plugin* kiln_plugin_entry(void) {
  static const kiln_abi_plugin table = {
      /* The optional entries are not even in the table. */
      .size = offsetof(kiln_abi_plugin, cache_toolchain),
      .abi_major = KILN_ABI_MAJOR,
      .abi_minor = KILN_ABI_MINOR,
      .start = start,
      .list_devices = list_devices,
      .compile = compile,
      .device_open = device_open,
      .device_close = device_close,
      .program_load = program_load,
      .program_destroy = program_destroy,
      .kernel_create = kernel_create,
      .kernel_destroy = kernel_destroy,
      .buffer_create = buffer_create,
      .buffer_destroy = buffer_destroy,
      .queue_create = queue_create,
      .queue_destroy = queue_destroy,
      .queue_launch = queue_launch,
      .queue_write = queue_write,
      .queue_read = queue_read,
      .queue_copy = queue_copy,
      .queue_fill = queue_fill,
      .queue_finish = queue_finish,
  };
  return &table;
}
