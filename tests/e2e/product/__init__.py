"""Installing, build systems, the manual and released traces."""
