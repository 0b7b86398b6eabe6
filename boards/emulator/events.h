// Waiting without spinning. A stream that is not ready names its descriptor with events_watch, and
// the next events_wait sleeps until one of those named stirs.
#pragma once

void events_watch(int fd, int events);
// A negative timeout has no end. It may return early, so callers check again.
void events_wait(int timeout_ms);
// For the interpreter to call as it runs, so that Ctrl-C stops a busy loop.
void events_check_now_and_then(void);
