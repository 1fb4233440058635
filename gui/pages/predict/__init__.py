"""The Predict page: what do I do with it?"""
