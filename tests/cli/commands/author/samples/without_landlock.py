"""Runs a command as on a kernel that has no Landlock."""

import ctypes
import errno
import os
import struct
import sys

CREATE_RULESET = 444
# Load the call's number. Fail with ENOSYS if it is Landlock's, and allow any other.
CODE = [
    (0x20, 0, 0, 0),
    (0x15, 0, 1, CREATE_RULESET),
    (0x06, 0, 0, 0x00050000 | errno.ENOSYS),
    (0x06, 0, 0, 0x7FFF0000),
]
program = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *each) for each in CODE))
header = struct.pack("HP", len(CODE), ctypes.addressof(program))
prctl, zero = ctypes.CDLL(None).prctl, ctypes.c_long(0)
assert prctl(38, ctypes.c_long(1), zero, zero, zero) == 0  # PR_SET_NO_NEW_PRIVS
assert prctl(22, ctypes.c_long(2), header, zero, zero) == 0  # PR_SET_SECCOMP
os.execvp(sys.argv[1], sys.argv[1:])
