"""The Data page: what is in my file, and is it right?"""
