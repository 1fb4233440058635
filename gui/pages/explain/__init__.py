"""The Explain page: what does it go by?"""
