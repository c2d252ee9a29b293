from datetime import datetime

from license_expression import get_spdx_licensing
from spdx_tools.spdx import model
from spdx_tools.spdx.validation.document_validator import validate_full_spdx_document

LICENSE = get_spdx_licensing().parse("MIT OR Apache-2.0")
SUMS = [model.Checksum(model.ChecksumAlgorithm.SHA1, "a" * 40)]
INFO = model.CreationInfo(
    "SPDX-2.3",
    "SPDXRef-DOCUMENT",
    "shop",
    "https://example.org/shop",
    [model.Actor(model.ActorType.TOOL, "scanner")],
    datetime(2023, 1, 1),
)
FILES = [
    model.File(f"./f{n}.py", f"SPDXRef-f{n}", SUMS, license_concluded=LICENSE) for n in range(6)
]


def run():
    return validate_full_spdx_document(model.Document(INFO, files=FILES))
