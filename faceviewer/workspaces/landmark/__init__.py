"""Where are the 12 or 26 points?"""
