from sacremoses import MosesDetokenizer

TOKENS = "It &apos;s late , and the last train to the coast costs $ 12 ( or more ) .".split()
DETOKENIZER = MosesDetokenizer(lang="en")


def run():
    return [DETOKENIZER.detokenize(TOKENS) for _ in range(960)]
