#include "support.hpp"

#include <CL/cl_icd.h>

#include <array>
#include <bit>

namespace kiln::test::cl {

TEST_CASE("the platform's table has no null entry") {
  const auto* table = *reinterpret_cast<const cl_icd_dispatch* const*>(platform());
  const auto entries = std::bit_cast<std::array<void*, sizeof *table / sizeof(void*)>>(*table);
  CHECK(std::ranges::count(entries, nullptr) == 0);
}

TEST_CASE("every query of a device has an answer of the right size") {
  const auto bytes = [](cl_device_id device, cl_device_info name) {
    return list<char>(clGetDeviceInfo, device, name).size();
  };
  for_each_device([&](Session& session) {
    for (cl_device_info name = CL_DEVICE_TYPE; name <= 0x1072; ++name) {
      if (name == 0x105F || (name >= 0x106A && name <= 0x106E)) continue;  // Reserved.
      CAPTURE(name);
      bytes(session.device, name);
    }
    CHECK(bytes(session.device, CL_DEVICE_TYPE) == sizeof(cl_device_type));
    CHECK(bytes(session.device, CL_DEVICE_IMAGE_SUPPORT) == sizeof(cl_bool));
    CHECK(bytes(session.device, CL_DEVICE_MAX_WORK_ITEM_SIZES) == 3 * sizeof(std::size_t));
    CHECK(value<cl_platform_id>(clGetDeviceInfo, session.device, CL_DEVICE_PLATFORM) == platform());
    char letter = 0;
    CHECK(clGetDeviceInfo(session.device, CL_DEVICE_NAME, 1, &letter, nullptr) == CL_INVALID_VALUE);
    CHECK(clGetDeviceInfo(session.device, 0, 1, &letter, nullptr) == CL_INVALID_VALUE);
  });
}

TEST_CASE("a device without PTX refuses to give a compute capability, and leaves 0") {
  for_each_device([](Session& session) {
    const bool has_ptx = text(clGetDeviceInfo, session.device, CL_DEVICE_EXTENSIONS)
                             .find("cl_nv_device_attribute_query") != std::string::npos;
    for (const cl_device_info name :
         {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV}) {
      cl_uint number = 99;
      CHECK(clGetDeviceInfo(session.device, name, sizeof number, &number, nullptr) ==
            (has_ptx ? CL_SUCCESS : CL_INVALID_VALUE));
      CHECK(number < (has_ptx ? 99 : 1));
    }
  });
}

TEST_CASE("a device's limits are Kiln's") {
  for (std::size_t index = 0; index < tested_selectors().size(); ++index) {
    cl_device_id device = devices()[index];
    const Device native = open_device(tested_selectors()[index]);
    CHECK(text(clGetDeviceInfo, device, CL_DEVICE_NAME) == native.name());
    CHECK(value<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID) ==
          native.fact(DeviceFact::vendor_id).value());
    CHECK(value<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE) ==
          native.info().local_memory);
    CHECK(value<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_IMAGE3D_MAX_DEPTH) ==
          native.image_support(ImageShape::image3d).max_size[2]);
  }
}

TEST_CASE("devices are found by their type") {
  cl_uint count = 9;
  cl_device_id device = nullptr;
  CHECK_CL(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_DEFAULT, 1, &device, &count));
  CHECK(count == 1);
  CHECK(device == devices()[0]);
  CHECK(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CUSTOM, 0, nullptr, &count) ==
        CL_DEVICE_NOT_FOUND);
  CHECK(count == 0);
  CHECK(clGetDeviceIDs(platform(), 1 << 20, 0, nullptr, &count) == CL_INVALID_DEVICE_TYPE);
  CHECK(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, &device, nullptr) == CL_INVALID_VALUE);
}

TEST_CASE("a context takes each device once, and checks its properties") {
  const std::array twice{devices()[0], devices()[1], devices()[0]};
  const auto own = reinterpret_cast<cl_context_properties>(platform());
  const std::vector<cl_context_properties> good{CL_CONTEXT_PLATFORM, own, 0};
  const auto context = create(clCreateContext, good.data(), 3, twice.data(), nullptr, nullptr);
  CHECK(list<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES) ==
        std::vector{twice[0], twice[1]});
  CHECK(list<cl_context_properties>(clGetContextInfo, context, CL_CONTEXT_PROPERTIES) == good);

  const std::vector<std::vector<cl_context_properties>> bad{
      {CL_CONTEXT_PLATFORM, own, CL_CONTEXT_PLATFORM, own, 0},
      {CL_CONTEXT_PLATFORM, own, CL_GL_CONTEXT_KHR, 1, 0},
      {CL_CONTEXT_PLATFORM, own, CL_CONTEXT_INTEROP_USER_SYNC, 2, 0}};
  for (const auto& properties : bad) {
    CHECK(refusal(clCreateContext, properties.data(), 1, twice.data(), nullptr, nullptr) ==
          CL_INVALID_PROPERTY);
  }
  const Session one({devices()[0]});
  CHECK(refusal(clCreateCommandQueue, one.context, devices()[1], 0) == CL_INVALID_DEVICE);
}

TEST_CASE("a context outlives its last reference while a queue needs it") {
  std::string calls;
  Session session({devices()[0]});
  cl_context context = session.context;
  CHECK_CL(clSetContextDestructorCallback(
      context, [](cl_context, void* log) { *static_cast<std::string*>(log) += '1'; }, &calls));
  CHECK_CL(clSetContextDestructorCallback(
      context, [](cl_context, void* log) { *static_cast<std::string*>(log) += '2'; }, &calls));
  CHECK(value<cl_uint>(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT) == 1);
  session.context.reset();
  CHECK(clReleaseContext(context) == CL_INVALID_CONTEXT);
  CHECK_CONTAINS(session.messages(), "released more often");
  CHECK(value<cl_context>(clGetCommandQueueInfo, session.queue, CL_QUEUE_CONTEXT) == context);
  CHECK(calls.empty());
  session.queue.reset();
  CHECK(calls == "21");
  CHECK(clRetainContext(context) == CL_INVALID_CONTEXT);
}

TEST_CASE("a bad handle gets its kind's code, and the context hears why") {
  Session session({devices()[0]});
  CHECK(clFinish(reinterpret_cast<cl_command_queue>(session.context.get())) ==
        CL_INVALID_COMMAND_QUEUE);
  CHECK(session.messages() ==
        "clFinish: the handle given as the command queue is that of some context "
        "(CL_INVALID_COMMAND_QUEUE)\n");
  cl_event released = session.user_event().get();
  CHECK(clWaitForEvents(1, &released) == CL_INVALID_EVENT);
  for (cl_event event : {released, reinterpret_cast<cl_event>(0x1230), cl_event{}}) {
    CHECK(clEnqueueMarkerWithWaitList(session.queue, 1, &event, nullptr) ==
          CL_INVALID_EVENT_WAIT_LIST);
  }
}

TEST_CASE("what is absent gives the specification's errors") {
  Session session({devices()[0]});
  CHECK(value<cl_bitfield>(clGetDeviceInfo, session.device, CL_DEVICE_SVM_CAPABILITIES) == 0);
  CHECK(clSVMAlloc(session.context, CL_MEM_READ_WRITE, 64, 0) == nullptr);
  CHECK_CONTAINS(session.messages(), "no shared virtual memory");
  CHECK(clEnqueueSVMUnmap(session.queue, &session, 0, nullptr, nullptr) == CL_INVALID_OPERATION);
  CHECK(refusal(clCreatePipe, session.context, 0, 4, 4, nullptr) == CL_INVALID_OPERATION);
  CHECK(refusal(clCreateProgramWithIL, session.context, "....", 4) == CL_INVALID_OPERATION);
  const std::array<cl_queue_properties, 3> on_device{
      CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  CHECK(refusal(clCreateCommandQueueWithProperties, session.context, session.device,
                on_device.data()) == CL_INVALID_QUEUE_PROPERTIES);
  const std::array<cl_device_partition_property, 3> equally{CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  cl_uint count = 0;
  CHECK(clCreateSubDevices(session.device, equally.data(), 0, nullptr, &count) == CL_INVALID_VALUE);
}

}  // namespace kiln::test::cl
