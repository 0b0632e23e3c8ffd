//===- Streams.cpp - Calls on streams and events --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All streams are the session's one queue, and recording an event waits for it.
// So an event has always happened, and no stream has anything to wait for.

#include "Shim/Driver/Session.h"

namespace coral::shim {

/// Only the default streams need a current context.
template <typename Action>
static Code withStream(StreamHandle stream, Action action) {
  return withSession([&](Session &session) -> Code {
    CORAL_CHECK(session.fault);
    if (Stream *created = lookUp(session.streams, stream))
      return action(session, *created);
    return withContext([&](Session &, ContextHandle context) -> Code {
      CORAL_CHECK(session.checkStream(stream));
      return action(session, Stream{context});
    });
  });
}

template <typename Action>
static Code withEvent(EventHandle handle, Action action) {
  return withSession([&](Session &session) -> Code {
    CORAL_CHECK(session.fault);
    Event *event = lookUp(session.events, handle);
    return event ? action(*event) : InvalidHandle;
  });
}

extern "C" {

Code cuStreamCreate(StreamHandle *stream, unsigned flags) {
  return withContext([&](Session &session, ContextHandle context) {
    if (!stream || flags > 1)
      return InvalidValue;
    return give(stream, session.add(session.streams, Stream{context, flags}));
  });
}

Code cuStreamDestroy_v2(StreamHandle stream) {
  return withSession([&](Session &session) {
    return session.streams.erase(stream) ? Success : InvalidHandle;
  });
}

Code cuStreamGetFlags(StreamHandle handle, unsigned *flags) {
  return withStream(handle, [&](Session &, Stream stream) {
    return give(flags, stream.flags);
  });
}

Code cuStreamGetCtx(StreamHandle handle, ContextHandle *context) {
  return withStream(handle, [&](Session &, Stream stream) {
    return give(context, stream.owner);
  });
}

Code cuStreamGetPriority(StreamHandle stream, int *priority) {
  CORAL_CHECK(checkStream(stream));
  return give(priority, 0);
}

/// No stream can begin a capture.
Code cuStreamIsCapturing(StreamHandle stream, int *status) {
  CORAL_CHECK(checkStream(stream));
  return give(status, 0);
}

Code cuStreamSynchronize(StreamHandle stream) {
  return withStream(stream,
                    [](Session &session, Stream) { return session.settle(); });
}

Code cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned flags) {
  CORAL_CHECK(checkStream(stream));
  return flags ? InvalidValue : cuEventSynchronize(event);
}

Code cuStreamAddCallback(StreamHandle stream, StreamCallback *callback,
                         void *data, unsigned flags) {
  if (!callback || flags)
    return InvalidValue;
  CORAL_CHECK(checkStream(stream));
  callback(stream, cuStreamSynchronize(stream), data);
  return Success;
}

Code cuLaunchHostFunc(StreamHandle stream, HostFunction *function, void *data) {
  if (!function)
    return InvalidValue;
  CORAL_CHECK(cuStreamSynchronize(stream));
  function(data);
  return Success;
}

Code cuEventCreate(EventHandle *event, unsigned flags) {
  enum { Untimed = 2, BetweenProcesses = 4 };
  return withContext([&](Session &session, ContextHandle context) {
    if (!event || flags > 7)
      return InvalidValue;
    if (flags & BetweenProcesses)
      return refuse("an event between processes");
    return give(
        event, session.add(session.events, Event{context, !(flags & Untimed)}));
  });
}

Code cuEventDestroy_v2(EventHandle event) {
  return withSession([&](Session &session) {
    return session.events.erase(event) ? Success : InvalidHandle;
  });
}

Code cuEventRecordWithFlags(EventHandle handle, StreamHandle stream,
                            unsigned flags) {
  return withEvent(handle, [&](Event &event) {
    if (flags)
      return InvalidValue;
    CORAL_CHECK(cuStreamSynchronize(stream));
    event.time = std::chrono::steady_clock::now();
    return Success;
  });
}

Code cuEventRecord(EventHandle event, StreamHandle stream) {
  return cuEventRecordWithFlags(event, stream, 0);
}

Code cuEventSynchronize(EventHandle event) {
  return withEvent(event, [](Event &) { return Success; });
}

Code cuEventElapsedTime(float *milliseconds, EventHandle start,
                        EventHandle end) {
  return withEvent(start, [&](Event &first) {
    return withEvent(end, [&](Event &last) {
      if (!first.isTimed || !last.isTimed || !first.time || !last.time)
        return InvalidHandle;
      std::chrono::duration<float, std::milli> between =
          *last.time - *first.time;
      return give(milliseconds, between.count());
    });
  });
}

} // extern "C"
} // namespace coral::shim
