import pytest


@pytest.mark.parametrize("command", ["class restore", "author preview 63 --answer"])
def test_a_device_is_refused_before_it_is_read(dojo, command):
    # Unlike /dev/zero, this one cannot fill the disk if the test fails.
    result = dojo(*command.split(), "/dev/null")

    assert result.returncode == 2 and "/dev/null is a device" in result.stderr
