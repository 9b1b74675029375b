// The system's Abseil is not instrumented, so TSan does not see the atomic decrement that makes it
// safe for the last copy of a Status to free what the copies on other threads shared.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): TSan's name for it.
extern "C" const char* __tsan_default_suppressions() { return "race:absl::*::Status::Unref\n"; }
