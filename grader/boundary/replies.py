"""Data classes that both sides build, such as a model's reply.

An instance crosses as a copy of its attributes, so student code gets a local object.
"""
