from prov.identifier import Namespace
from prov.model import ProvDocument

FILES = Namespace("files", "https://example.org/files/")


def run():
    document = ProvDocument()
    for number in range(200):
        bundle = document.bundle(FILES[f"folder{number}"])
        bundle.entity(FILES[f"file{number}"])
