"""Correspondence, and learning models from annotated scans."""
