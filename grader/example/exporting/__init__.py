"""Making a student's work into a project that needs no dojo.

project       puts the files together
porting       example.py, without dojo's names and without its script
visible       visible.py, as the project's tests
requirements  the packages that the project needs
sample        a run on the scripted model, as text
"""
