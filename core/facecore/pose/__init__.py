"""Finding a face in a scan, and how sure that is."""
