"""What scans do I have, and which need me?"""
