"""What did training learn, and how does it fit this scan?"""
