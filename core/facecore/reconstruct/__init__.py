"""Making scans from photographs."""
