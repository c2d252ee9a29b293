from sacremoses import MosesDetokenizer

TEXT = "It &apos;s late , and the last train to the coast costs $ 12 ( or more ) ."
TOKENS = TEXT.split()
DETOKENIZER = MosesDetokenizer(lang="en")


def run():
    return [DETOKENIZER.detokenize(TOKENS) for _ in range(960)]
