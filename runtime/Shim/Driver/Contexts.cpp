//===- Contexts.cpp - Calls on contexts -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Shim/Driver/Session.h"

#include "coral/Support/Text.h"

namespace coral::shim {

/// It has no destructor, which would run before the program's own.
static thread_local struct {
  std::array<ContextHandle, 256> handles;
  size_t depth;
} stack;

ContextHandle getCurrentContext() {
  return stack.depth ? stack.handles[stack.depth - 1] : nullptr;
}

static Code push(Session &session, ContextHandle context) {
  if (!session.contexts.contains(context))
    return InvalidContext;
  if (stack.depth == stack.handles.size())
    return report(OutOfMemory, "a thread has pushed too many contexts");
  stack.handles[stack.depth++] = context;
  return Success;
}

/// The flags choose how to wait and what to dump, which changes no result.
static Code checkFlags(unsigned flags) {
  return flags > 0xff ? InvalidValue : Success;
}

static void destroy(Session &session, ContextHandle context) {
  session.clearContext(context);
  session.contexts.erase(context);
}

template <typename Action>
static Code withSettings(Action action) {
  return withContext([&](Session &session, ContextHandle context) {
    return action(session.contexts[context]);
  });
}

template <typename Action>
static Code withLimit(int limit, Action action) {
  return withSettings([&](Context &context) {
    if (size_t(limit) < context.limits.size())
      return action(context.limits[limit]);
    refuse(concat("the limit number ", limit));
    return UnsupportedLimit;
  });
}

extern "C" {

Code cuDevicePrimaryCtxRetain(ContextHandle *context, int device) {
  return withDevice(device, [&](Session &session) {
    CORAL_CHECK(give(context, session.primary));
    if (session.primaryUsers++ == 0)
      session.contexts[session.primary] = {session.primaryFlags};
    return Success;
  });
}

Code cuDevicePrimaryCtxRelease_v2(int device) {
  return withDevice(device, [&](Session &session) {
    if (session.primaryUsers == 0)
      return InvalidContext;
    if (--session.primaryUsers == 0)
      destroy(session, session.primary);
    return Success;
  });
}

Code cuDevicePrimaryCtxReset_v2(int device) {
  return withDevice(device, [&](Session &session) {
    session.clearContext(session.primary);
    session.primaryFlags = 0;
    if (Context *context = lookUp(session.contexts, session.primary))
      *context = {};
    return Success;
  });
}

Code cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags) {
  return withDevice(device, [&](Session &session) {
    CORAL_CHECK(checkFlags(flags));
    session.primaryFlags = flags;
    if (Context *context = lookUp(session.contexts, session.primary))
      context->flags = flags;
    return Success;
  });
}

Code cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *isActive) {
  return withDevice(device, [&](Session &session) {
    CORAL_CHECK(give(flags, session.primaryFlags));
    return give(isActive, session.primaryUsers > 0);
  });
}

Code cuCtxCreate_v2(ContextHandle *context, unsigned flags, int device) {
  return withDevice(device, [&](Session &session) {
    if (!context)
      return InvalidValue;
    CORAL_CHECK(checkFlags(flags));
    *context = session.add(session.contexts, Context{flags});
    Code code = push(session, *context);
    if (code)
      session.contexts.erase(*context);
    return code;
  });
}

Code cuCtxCreate_v3(ContextHandle *context, const void *affinities, int count,
                    unsigned flags, int device) {
  return affinities && count ? refuse("a context on part of a device")
                             : cuCtxCreate_v2(context, flags, device);
}

struct ContextParameters {
  const void *affinities;
  int affinityCount;
  const void *graphics;
};

Code cuCtxCreate_v4(ContextHandle *context, const ContextParameters *parameters,
                    unsigned flags, int device) {
  ContextParameters given = parameters ? *parameters : ContextParameters{};
  return given.graphics ? refuse("a context that is shared with graphics")
                        : cuCtxCreate_v3(context, given.affinities,
                                         given.affinityCount, flags, device);
}

Code cuCtxDestroy_v2(ContextHandle context) {
  return withSession([&](Session &session) {
    if (!session.contexts.contains(context) || context == session.primary)
      return InvalidContext;
    destroy(session, context);
    stack.depth -= getCurrentContext() == context;
    return Success;
  });
}

Code cuCtxPushCurrent_v2(ContextHandle context) {
  return withSession([&](Session &session) { return push(session, context); });
}

Code cuCtxPopCurrent_v2(ContextHandle *context) {
  return withSession([&](Session &) {
    if (stack.depth == 0)
      return InvalidContext;
    give(context, stack.handles[--stack.depth]);
    return Success;
  });
}

Code cuCtxSetCurrent(ContextHandle context) {
  return withSession([&](Session &session) {
    if (context && !session.contexts.contains(context))
      return InvalidContext;
    stack.depth -= stack.depth > 0;
    return context ? push(session, context) : Success;
  });
}

Code cuCtxGetCurrent(ContextHandle *context) {
  return Session::get() ? give(context, getCurrentContext()) : NotInitialized;
}

Code cuCtxGetDevice_v2(int *device, ContextHandle context) {
  return withSession([&](Session &session) {
    return session.contexts.contains(context ? context : getCurrentContext())
               ? give(device, 0)
               : InvalidContext;
  });
}

Code cuCtxGetDevice(int *device) { return cuCtxGetDevice_v2(device, nullptr); }

Code cuCtxGetApiVersion(ContextHandle context, unsigned *version) {
  int device = 0;
  CORAL_CHECK(cuCtxGetDevice_v2(&device, context));
  return give(version, 3020);
}

Code cuCtxSynchronize() {
  return whenIdle([](Session &, ContextHandle) { return Success; });
}

Code cuCtxSynchronize_v2(ContextHandle context) {
  int device = 0;
  CORAL_CHECK(cuCtxGetDevice_v2(&device, context));
  return withSession([](Session &session) { return session.settle(); });
}

Code cuCtxGetFlags(unsigned *flags) {
  return withSettings(
      [&](Context &context) { return give(flags, context.flags); });
}

Code cuCtxGetLimit(size_t *value, int limit) {
  return withLimit(limit, [&](size_t &kept) { return give(value, kept); });
}

Code cuCtxSetLimit(int limit, size_t value) {
  return withLimit(limit, [&](size_t &kept) { return give(&kept, value); });
}

Code cuCtxGetCacheConfig(int *preference) {
  return withSettings([&](Context &context) {
    return give(preference, context.cachePreference);
  });
}

Code cuCtxSetCacheConfig(int preference) {
  return withSettings([&](Context &context) {
    return unsigned(preference) > 3
               ? InvalidValue
               : give(&context.cachePreference, preference);
  });
}

/// An empty range says that streams have no priorities.
Code cuCtxGetStreamPriorityRange(int *least, int *greatest) {
  return withSettings([&](Context &) {
    give(least, 0);
    give(greatest, 0);
    return Success;
  });
}

/// As in CUDA without a profiler, there is nothing to start.
Code cuProfilerStart() {
  return withSettings([](Context &) { return Success; });
}

} // extern "C"
} // namespace coral::shim
