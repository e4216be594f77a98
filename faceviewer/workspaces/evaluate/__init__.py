"""Which method is best, and where does each fail?"""
