"""A seeded generator of WGSL programs that end and have exactly one right result."""
