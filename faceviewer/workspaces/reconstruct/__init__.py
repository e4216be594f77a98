"""Reconstruct: what is the 3D face behind these photographs?"""
