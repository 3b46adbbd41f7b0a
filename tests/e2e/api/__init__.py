"""The C API and CTRACE_INSPECT."""
