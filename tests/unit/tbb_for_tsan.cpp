// Tells ThreadSanitizer what the system's oneTBB promises, as that library is not built for it: a task starts after it
// was submitted, and a wait ends after its tasks. These functions stand in front of the library's. Two tasks
// that run at once and share data are still reported.
#ifdef __has_feature
#if __has_feature(thread_sanitizer)

#include <dlfcn.h>
#include <oneapi/tbb/flow_graph.h>
#include <sanitizer/tsan_interface.h>

#include <new>

// Only the library's own calls of memcmp and the like, on its own data. Tasks are not called that way.
extern "C" const char* __tsan_default_suppressions() { return "called_from_lib:libtbb.so\n"; }

namespace tbb::detail::r1 {
namespace {

class Announced final : public d1::task {
 public:
  static d1::task& for_task(d1::task& inner) {
    auto* announced = new Announced(inner);
    __tsan_release(announced);
    return *announced;
  }

  d1::task* execute(d1::execution_data& data) override { return run(&d1::task::execute, data); }
  d1::task* cancel(d1::execution_data& data) override { return run(&d1::task::cancel, data); }

 private:
  explicit Announced(d1::task& inner) : inner_(inner) {}

  d1::task* run(d1::task* (d1::task::*method)(d1::execution_data&), d1::execution_data& data) {
    __tsan_acquire(this);
    d1::task* next = (inner_.*method)(data);
    delete this;  // Not if it threw, as cancel() then follows.
    return next;
  }

  d1::task& inner_;
};

// Tasks count themselves out in code that the sanitizer sees, but only the library reads the count.
struct Join {
  d1::wait_context& context;
  ~Join() {
    for (size_t at = 0; at < sizeof context; at += sizeof(uint64_t))
      __tsan_acquire(reinterpret_cast<char*>(&context) + at);
  }
};

template <class... Arguments>
void call_library(const char* symbol, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(dlsym(RTLD_NEXT, symbol))(arguments...);
}

constexpr std::align_val_t cache_line{128};

}  // namespace

void submit(d1::task& task, d1::task_group_context& group, arena* where, std::uintptr_t critical) {
  call_library("_ZN3tbb6detail2r16submitERNS0_2d14taskERNS2_18task_group_contextEPNS1_5arenaEm",
               &Announced::for_task(task), &group, where, critical);
}

void spawn(d1::task& task, d1::task_group_context& group) {
  call_library("_ZN3tbb6detail2r15spawnERNS0_2d14taskERNS2_18task_group_contextE", &Announced::for_task(task), &group);
}

void wait(d1::wait_context& context, d1::task_group_context& group) {
  const Join join{context};
  call_library("_ZN3tbb6detail2r14waitERNS0_2d112wait_contextERNS2_18task_group_contextE", &context, &group);
}

void execute_and_wait(d1::task& task, d1::task_group_context& task_group, d1::wait_context& context,
                      d1::task_group_context& group) {
  const Join join{context};
  call_library("_ZN3tbb6detail2r116execute_and_waitERNS0_2d14taskERNS2_18task_group_contextERNS2_12wait_contextES6_",
               &task, &task_group, &context, &group);
}

// The library's pools would reuse memory without the sanitizer's knowing.
void* cache_aligned_allocate(size_t bytes) { return operator new(bytes, cache_line); }
void cache_aligned_deallocate(void* memory) { operator delete(memory, cache_line); }

void* allocate(d1::small_object_pool*& pool, size_t bytes) {
  void* memory = cache_aligned_allocate(bytes);
  pool = static_cast<d1::small_object_pool*>(memory);  // It is only checked for null.
  return memory;
}
void* allocate(d1::small_object_pool*& pool, size_t bytes, const d1::execution_data&) { return allocate(pool, bytes); }
void deallocate(d1::small_object_pool&, void* memory, size_t) { cache_aligned_deallocate(memory); }
void deallocate(d1::small_object_pool&, void* memory, size_t, const d1::execution_data&) {
  cache_aligned_deallocate(memory);
}

}  // namespace tbb::detail::r1

#endif
#endif
