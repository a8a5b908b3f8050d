"""copydetect's similarity of each pair, as JSON. Reads a list of [folder, given, noise, window]."""

import json
import os
import sys

import numpy
from copydetect import CopyDetector

FLOOR = 0.2


def pairs(folder, given, noise, window):
    detector = CopyDetector(
        test_dirs=[folder],
        boilerplate_dirs=[given],
        extensions=["py"],
        noise_t=noise,
        guarantee_t=noise + window - 1,
        force_language="python",
        silent=True,
    )
    detector.run()
    names = [os.path.basename(path) for path in detector.test_files]
    shares = numpy.nan_to_num(detector.similarity_matrix)
    return [
        [names[a], names[b], *sorted(shares[a, b].tolist())]
        for a, b in numpy.argwhere(shares.max(axis=2) >= FLOOR)
        if a < b
    ]


json.dump([pairs(*job) for job in json.loads(sys.argv[1])], sys.stdout)
