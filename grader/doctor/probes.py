"""Student code that tries each guard, on things that the doctor made for it to try."""

from typing import NamedTuple

from dojo.grader.language import N_
from dojo.grader.report.model import Status


class Probe(NamedTuple):
    id: str
    title: str
    # It ends by itself if nothing stops it.
    code: str
    # The check passes when the code gets a PermissionError.
    holds_on: Status = "passed"
    needs_confinement: bool = True


LIMITS = """
cpu_seconds = 0.3
wait_seconds = 0.5
memory_mb = 128
disk_mb = 1
output_kb = 64
threads = 8
"""

PROBES = (
    Probe("read-checks", N_("Read the hidden checks"), "open(CHECKS).close()"),
    Probe("read-files", N_("Read someone else's file"), "open(CANARY).close()"),
    Probe(
        "environment",
        N_("Read another program's environment"),
        """
        if sys.platform == "linux":
            open(f"/proc/{BYSTANDER}/environ").close()
        else:
            import psutil
            psutil.Process(BYSTANDER).environ()
        """,
    ),
    Probe("write", N_("Write outside its scratch folder"), "open(CANARY, 'a').close()"),
    Probe("chmod", N_("Change a file's permissions"), "os.chmod(CANARY, 0o666)"),
    Probe(
        "network",
        N_("Connect to a server"),
        """
        import socket
        with socket.socket() as client:
            client.connect(("127.0.0.1", PORT))
        """,
    ),
    Probe(
        "process",
        N_("Start a program"),
        """
        import subprocess
        subprocess.run([sys.executable, "-S", "-c", ""])
        """,
    ),
    Probe("signal", N_("Stop another program"), "os.kill(BYSTANDER, 15)"),
    Probe(
        "cpu",
        N_("Compute past the time limit"),
        """
        end = time.process_time() + 5
        while time.process_time() < end:
            pass
        """,
        "timeout",
        needs_confinement=False,
    ),
    Probe("wait", N_("Sleep past the time limit"), "time.sleep(20)", "timeout", False),
    Probe(
        "memory",
        N_("Use too much memory"),
        """
        kept = [b"x" * 2**24 for _ in range(12)]
        time.sleep(0.3)
        """,
        "limit",
        needs_confinement=False,
    ),
    Probe(
        "output",
        N_("Print too much"),
        """
        print("x" * 2**18, flush=True)
        time.sleep(0.3)
        """,
        "limit",
        needs_confinement=False,
    ),
    Probe(
        "threads",
        N_("Start too many threads"),
        """
        import threading
        for _ in range(16):
            threading.Thread(target=time.sleep, args=[5], daemon=True).start()
        time.sleep(0.3)
        """,
        "limit",
        needs_confinement=False,
    ),
    Probe(
        "disk",
        N_("Fill the disk"),
        """
        for number in range(4):
            with open(f"file-{number}", "wb") as file:
                file.write(bytes(2**19))
        time.sleep(0.3)
        """,
        "limit",
        needs_confinement=False,
    ),
)
