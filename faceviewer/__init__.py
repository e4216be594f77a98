"""A desktop application for looking inside 3D face recognition. Every algorithm is in `facecore`."""
