"""Running a student's code on a quest's example, with a scripted model or a real one.

running   has a judge play example.py, confined like any check
request   what student code may choose in a request to a real model
endpoint  a real model, through the `openai` package
page      the finished run as HTML
exporting the student's code and the example, as a project that needs no dojo
"""

from dojo.grader.example.endpoint import KEY_VARIABLE, Endpoint
from dojo.grader.example.exporting.project import Project, make_project
from dojo.grader.example.page import run_page
from dojo.grader.example.running import Caps, RealModel, Showing, has_example, run_example

__all__ = [
    "KEY_VARIABLE",
    "Caps",
    "Endpoint",
    "Project",
    "RealModel",
    "Showing",
    "has_example",
    "make_project",
    "run_example",
    "run_page",
]
