"""The trusted side: it runs the checks and makes the report, and never imports student code.

`run` is the place to start reading. It grades one submission with:

suite     the checks, collected and run by pytest
imports   what `from problem import ...` gives a check
link      the conversation with one student process; access, what that process may reach;
          ambient, what a check changes around it
process   a student process, forked or spawned, in a scratch folder, under a watchdog
verdict   a check's outcome as the student sees it, with its trace; score, the report
"""
