"""What salient points and radial curves see on a scan, and what they throw away."""
