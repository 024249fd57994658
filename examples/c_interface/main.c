// Runs totals.gvk from C: lists what it takes, keeps a total between runs, and restores a session.
// Usage: c_interface totals.gvk [DEVICE]
#include <graft/vulkan/runtime.h>

#include <stdio.h>
#include <stdlib.h>

static void check(graft_vk_error* error) {
  if (error == NULL)
    return;
  fprintf(stderr, "error %d: %s\n", (int)error->code, error->message);
  graft_vk_error_free(error);
  exit(EXIT_FAILURE);
}

static void print_devices(void) {
  graft_vk_device_list* list;
  check(graft_vk_list_devices(&list));
  for (size_t i = 0; i < list->count; ++i)
    printf("device %zu: %s\n", i, list->devices[i]->name);
  graft_vk_device_list_free(list);
}

static void print_port(const char* kind, const graft_vk_port* port) {
  printf("  %s %s: %s[", kind, port->name, graft_vk_dtype_name(port->dtype));
  for (size_t axis = 0; axis < port->rank; ++axis)
    printf("%s%s", axis == 0 ? "" : ", ", port->shape_text[axis]);
  printf("]\n");
}

static void print_methods(const graft_vk_model* model) {
  const graft_vk_model_info* info;
  check(graft_vk_model_describe(model, &info));
  for (size_t m = 0; m < info->method_count; ++m) {
    const graft_vk_signature* method = info->methods[m];
    printf("method %s\n", method->name);
    for (size_t i = 0; i < method->input_count; ++i)
      print_port("input", method->inputs[i]);
    for (size_t i = 0; i < method->output_count; ++i)
      print_port("output", method->outputs[i]);
  }
}

static void add_rows(graft_vk_model* model, const char* label) {
  graft_vk_method* forward;
  check(graft_vk_model_method(model, "forward", &forward));

  const float rows[3][2] = {{1, 10}, {2, 20}, {3, 30}};
  const int64_t shape[] = {3, 2};
  check(graft_vk_method_set_input(forward, "rows", GRAFT_VK_FLOAT32, 2, shape, rows, sizeof rows));
  check(graft_vk_method_run(forward));

  const graft_vk_tensor* total;
  check(graft_vk_method_output(forward, "total", &total));
  const float* numbers = total->data;
  printf("%s: %g %g\n", label, numbers[0], numbers[1]);
}

/// Writes the bytes of each state in turn. Returns 0 if the file fails.
static int save_session(const graft_vk_model* model, FILE* file) {
  const graft_vk_model_info* info;
  check(graft_vk_model_describe(model, &info));
  int is_saved = 1;
  for (size_t i = 0; is_saved && i < info->state_count; ++i) {
    const graft_vk_state_info* state = info->states[i];
    void* bytes = malloc(state->bytes);
    check(graft_vk_model_read_state(model, state->name, bytes, state->bytes));
    is_saved = fwrite(bytes, 1, state->bytes, file) == state->bytes;
    free(bytes);
  }
  return is_saved;
}

/// Reads what `save_session` wrote for the same .gvk file. Returns 0 if the file fails.
static int restore_session(graft_vk_model* model, FILE* file) {
  const graft_vk_model_info* info;
  check(graft_vk_model_describe(model, &info));
  int is_read = 1;
  for (size_t i = 0; is_read && i < info->state_count; ++i) {
    const graft_vk_state_info* state = info->states[i];
    void* bytes = malloc(state->bytes);
    is_read = bytes != NULL && fread(bytes, 1, state->bytes, file) == state->bytes;
    if (is_read)
      check(graft_vk_model_write_state(model, state->name, bytes, state->bytes));
    free(bytes);
  }
  return is_read;
}

static int file_failure(const char* action) {
  perror(action);
  return EXIT_FAILURE;
}

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3) {
    fprintf(stderr, "usage: %s totals.gvk [DEVICE]\n", argv[0]);
    return 2;
  }
  const char* path = argv[1];
  const char* device_name = argc == 3 ? argv[2] : NULL;
  print_devices();

  graft_vk_device* device;
  graft_vk_model* model;
  check(graft_vk_device_open(device_name, &device));
  check(graft_vk_model_load(device, path, &model));
  print_methods(model);

  add_rows(model, "first run");
  add_rows(model, "second run");
  FILE* session = tmpfile();
  if (session == NULL || !save_session(model, session))
    return file_failure("cannot save the session");

  check(graft_vk_model_reset_state(model));
  add_rows(model, "after a reset");

  if (fseek(session, 0, SEEK_SET) != 0 || !restore_session(model, session))
    return file_failure("cannot restore the session");
  fclose(session);
  add_rows(model, "after restoring");

  graft_vk_model_free(model);
  graft_vk_device_free(device);
  return EXIT_SUCCESS;
}
