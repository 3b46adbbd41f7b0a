"""The GCC plugin: annotations, names and generated code."""
