"""The runtime inside programs that are hard to trace."""
